"""What kind of motion a run shows, and why."""

from enum import Enum, StrEnum


class Regime(StrEnum):
    EQUILIBRIUM = "equilibrium"
    PERIODIC = "periodic"
    QUASIPERIODIC = "quasiperiodic"
    CHAOTIC = "chaotic"
    UNDECIDED = "undecided"
    DIVERGED = "diverged"


class Finding(Enum):
    """A regime with its reason. {time} is the time at which the run ended."""

    BLEW_UP = Regime.DIVERGED, "The motion grows without bound, or leaves the equations' domain, by t = {time:.6g}."
    SINGULAR = Regime.DIVERGED, "The equations become singular or undefined at t = {time:.6g}."
    BEYOND_WALL = Regime.UNDECIDED, "The start lies beyond a wall: an impact's condition already holds there."
    TRAPPED = Regime.UNDECIDED, "Events repeat without end at t = {time:.6g}. Does the reset lead away from the wall?"
    TOO_STIFF = (
        Regime.UNDECIDED,
        "Stopped at t = {time:.6g}: too stiff, or speeding up too much, for a run of this length.",
    )
    STEP_TOO_LONG = Regime.UNDECIDED, "The given step is too long for the stiffness of these equations. Leave it out."
    SUM_MISMATCH = Regime.UNDECIDED, "The exponents do not add up to the mean divergence: stiffness outruns the step."
    NO_ZERO = Regime.UNDECIDED, "A flow in steady motion has a zero exponent, and this run shows none."
    IMPRECISE = Regime.UNDECIDED, "The integration error is too large to tell the largest exponent from zero."
    GROWING = Regime.UNDECIDED, "The motion is still growing at the end of the run."
    DECAYING = Regime.UNDECIDED, "The motion is still dying away at the end of the run."
    SETTLING = Regime.UNDECIDED, "The motion was chaotic but has just calmed down. A longer run would tell."
    TOO_SHORT = Regime.UNDECIDED, "The run covers too few cycles to tell. Give a longer duration."
    UNCLEAR = Regime.UNDECIDED, "The largest exponent is neither clearly positive nor clearly zero. Give it longer."
    LOOSE_ZERO = Regime.UNDECIDED, "Too much scatter to tell a faintly stable cycle from a torus. Give it longer."
    FOLLOWS_FORCING = Regime.UNDECIDED, "Not chaotic: the motion is stable, but follows a forcing that never repeats."
    ERASED = (
        Regime.UNDECIDED,
        "Now and then sticking erases every disturbance, yet the motion does not repeat within 64 turns. "
        "In between it can be as irregular as chaos.",
    )
    AT_REST = Regime.EQUILIBRIUM, "The motion has come to rest."
    BALANCED = Regime.EQUILIBRIUM, "The state rests on an unstable equilibrium. Move the start a little."
    CONTRACTING = Regime.EQUILIBRIUM, "Every exponent is negative, so the motion dies away."
    CHAOTIC = Regime.CHAOTIC, "The largest exponent is positive, well beyond its error."
    STABLE_CYCLE = Regime.PERIODIC, "Every direction across the motion contracts."
    CLOSED_ORBIT = Regime.PERIODIC, "No exponent is positive, and the orbit closes on itself."
    TORUS = Regime.QUASIPERIODIC, "No exponent is positive, a further one is zero, and the orbit does not close."
    TWO_TONES = Regime.QUASIPERIODIC, "The motion is stable, and follows forcing frequencies that share no period."

    def __init__(self, regime: Regime, text: str) -> None:
        self.regime = regime
        self.text = text
