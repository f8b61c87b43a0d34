"""The right-hand column of Explore: what the exponents say, what the CNN says, and whether they agree."""

import numpy as np
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QFont, QPalette
from PyQt6.QtWidgets import QLabel, QWidget

from chaosviewer.explorer.motion import agreement
from chaosviewer.explorer.numbers import short, with_error
from chaosviewer.explorer.session import Session
from chaosviewer.explorer.sweeps import EXPONENTS_DRAWN
from chaosviewer.figures.colours import SERIES
from chaosviewer.gui.context import Context, describe
from chaosviewer.gui.explore import words
from chaosviewer.gui.explore.traces import fit_axis, put
from chaosviewer.gui.plot import Plot
from chaosviewer.gui.widgets import card, column, label, row, tip
from chaosviewer.systems.system import Kind
from chaosviewer.systems.typeset import symbol

WAITING = "…"
_TEXT_WIDTH = 206
_SPELLINGS = {"quasiperiodic": "Quasi-periodic"}


def spelled(verdict: str) -> str:
    return _SPELLINGS.get(verdict, verdict.capitalize())


def exponent_name(index: int) -> str:
    return symbol(f"lambda{index + 1}")


def _block(lines: int, role: str = "") -> QLabel:
    """A label of a fixed size. Any other would have the whole window laid out and repainted for each new text."""
    block = label(role=role, wrap=True)
    block.setAlignment(Qt.AlignmentFlag.AlignTop)
    block.setFixedSize(_TEXT_WIDTH, lines * block.fontMetrics().lineSpacing() + 2)
    return block


class VerdictPanel(QWidget):
    def __init__(self, context: Context, session: Session) -> None:
        super().__init__()
        self._context, self._session = context, session
        self.regime, self.label = label(tooltip=words.LYAPUNOV), label(tooltip=words.CNN)
        for headline in (self.regime, self.label):
            font = QFont(headline.font())
            font.setPointSizeF(1.7 * font.pointSizeF())
            font.setBold(True)
            headline.setFont(font)
            headline.setFixedSize(_TEXT_WIDTH, headline.fontMetrics().height())
        heading = label("Lyapunov", "heading", tooltip=words.LYAPUNOV)
        self.signs = label(tooltip=words.LYAPUNOV)
        self.signs.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.signs.setFixedSize(_TEXT_WIDTH - heading.sizeHint().width() - 16, self.signs.fontMetrics().height())
        self.exponents, self.remark = _block(4), _block(3, "muted")
        self.probabilities, self.agreement = _block(3), _block(2)
        self.pinned = _block(4)
        self.convergence = Plot(context, "Convergence", "t", "λ", tooltip=words.CONVERGENCE)
        self.convergence.rule(vertical=False, dashed=True).setPos(0)
        self.histories = [self.convergence.line(SERIES[i], exponent_name(i)) for i in range(EXPONENTS_DRAWN)]
        self._pinned_card = card(label("Pinned", "heading", tooltip=words.PIN), self.pinned)
        layout = column(
            card(row(heading, None, self.signs), self.regime, self.exponents, self.remark),
            card(label("CNN", "heading", tooltip=words.CNN), self.label, self.probabilities, self.agreement),
            self._pinned_card,
            self.convergence.in_card(),
        )
        layout.setStretch(3, 1)
        self.setLayout(layout)
        self.setFixedWidth(_TEXT_WIDTH + 18)
        session.listen(self._show_spectrum, "spectrum", "period")
        session.listen(self._show_history, "spectrum")
        session.listen(self._show_class, "verdict", "spectrum", "motion")
        session.listen(self._show_pinned, "pinned spectrum")
        context.model_changed.connect(self._show_class)
        context.theme_changed.connect(self._show_all)
        self._show_all()

    def _show_all(self) -> None:
        for show in (self._show_spectrum, self._show_history, self._show_class, self._show_pinned):
            show()

    def _write(self, target: QLabel, text: str, role: str) -> None:
        target.setText(text)
        palette, colour = target.palette(), QColor(self._context.theme.colour(role))
        if palette.color(QPalette.ColorRole.WindowText) != colour:
            palette.setColor(QPalette.ColorRole.WindowText, colour)
            target.setPalette(palette)

    def _show_spectrum(self) -> None:
        live = self._session.spectrum
        spectrum, lines, remarks, explanation = live.result, [], [], ""
        self._write(self.regime, spelled(spectrum.regime) if spectrum else WAITING, spectrum.regime if spectrum else "")
        if live.error:
            self._write(self.regime, "–", "")
            remarks = [explanation := describe(live.error)]
        elif spectrum and spectrum.regime == "diverged":
            remarks = [explanation := spectrum.reason]
        elif spectrum:
            for index, pair in enumerate(zip(spectrum.exponents, spectrum.errors, strict=True)):
                value = "0 (forcing phase)" if index == spectrum.forcing_index else with_error(*pair)
                lines.append(f"{exponent_name(index)} = {value}")
            if period := self._session.period.result:
                remarks.append(f"Period {period}")
            if spectrum.regime == "chaotic" and spectrum.kaplan_yorke:
                remarks.append(f"Kaplan–Yorke dimension {spectrum.kaplan_yorke:.2f}")
            if spectrum.regime == "undecided":
                remarks.append(spectrum.reason)
            explanation = words.PERIOD if period else words.KAPLAN_YORKE if spectrum.regime == "chaotic" else ""
            explanation = f"{spectrum.reason}\n{explanation}".strip()
        self.signs.setText(spectrum.signs if spectrum and 0 < len(lines) <= 6 else "")
        self.exponents.setText("\n".join(lines if len(lines) <= 4 else [*lines[:3], f"and {len(lines) - 3} more…"]))
        self.remark.setText("\n".join(remarks))
        tip(self.exponents, "\n".join(lines))
        tip(self.remark, explanation)

    def _show_history(self) -> None:
        spectrum = self._session.spectrum.result
        usable = spectrum is not None and spectrum.regime != "diverged" and len(spectrum.history_times) > 1
        for index, line in enumerate(self.histories):
            if spectrum and usable and index < spectrum.history.shape[1]:
                put(line, spectrum.history_times, spectrum.history[:, index])
            else:
                put(line)
        if spectrum and usable:
            leading = spectrum.history[len(spectrum.history) // 20 :, :2]
            leading = np.append(leading[np.isfinite(leading)], 0)
            self.convergence.label_axes("n" if self._session.state.system.kind == Kind.MAP else "t", "λ")
            self.convergence.view.setXRange(*spectrum.history_times[[0, -1]], padding=0)
            fit_axis(self.convergence, 1, leading.min(), leading.max())

    def _show_class(self) -> None:
        session = self._session
        found, motion, spectrum = session.verdict.result, session.motion.result, session.spectrum.result
        headline, text = spelled(found.label) if found else WAITING, ""
        if found:
            ranked = sorted(found.probabilities.items(), key=lambda pair: -pair[1])
            text = "\n".join(f"{name}  {_percent(probability)}" for name, probability in ranked)
        elif session.verdict.error:
            headline, text = "–", describe(session.verdict.error)
        elif session.motion.error or (motion and motion.problem):
            headline, text = "–", "There is no signal to look at."
        elif session.model is None:
            text = "Loading the network…" if self._context.jobs.busy("model") else "No model is loaded."
        self._write(self.label, headline, found.label if found else "")
        self.probabilities.setText(text)
        agree = agreement(spectrum.regime, found.label) if spectrum and found else None
        if agree is None:
            self.agreement.setText("")
        elif agree:
            self._write(self.agreement, "✓ They agree.", "green")
        else:
            self._write(self.agreement, "✗ They disagree. Trust the exponents.", "red")

    def _show_pinned(self) -> None:
        live = self._session.pinned_spectrum
        self._pinned_card.setVisible(live.request is not None)
        if live.request:
            values = ", ".join(f"{symbol(name)}={short(value, 5)}" for name, value in live.request.values.items())
            verdict = WAITING
            if spectrum := live.result:
                verdict = spelled(spectrum.regime)
                if spectrum.regime != "diverged":
                    verdict += f"\nλ₁ = {with_error(spectrum.exponents[0], spectrum.errors[0])}"
            self._write(self.pinned, f"{verdict}\n{values}", "purple")
            tip(self.pinned, values)


def _percent(probability: float) -> str:
    return "> 99.9%" if probability > 0.999 else "< 0.1%" if probability < 0.001 else f"{probability:.1%}"
