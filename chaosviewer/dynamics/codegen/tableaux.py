"""The two Runge-Kutta methods, and which suits a system."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from chaosviewer.dynamics.kernels.pack import Steering
from chaosviewer.systems.expressions import ordered
from chaosviewer.systems.model import Model

# Above this many operations, twelve stages take too long to compile.
_SMALL_FIELD = 400


class Tableau(NamedTuple):
    """`errors` weighs the stages into the error of a cruder solution, which is kept below `slack` times the tolerance.

    What a steep part misses is a real error, not that of the cruder solution. It counts `strictness` times.
    A step then misstates the log growth by about `bias` tolerances, as seen in the zero exponents of flows.
    The tangents stay well conditioned for `steps_per_tick` steps.
    """

    stages: Sequence[Sequence[float]]
    weights: Sequence[float]
    errors: Sequence[float]
    slack: float
    strictness: float
    bias: float
    steps_per_tick: int
    steering: Steering


@lru_cache(maxsize=128)
def tableau_for(model: Model) -> Tableau:
    """Long steps of high order pay only where nothing cuts them short."""
    nodes = ordered(model.field)
    is_smooth = not model.surfaces and all(node.op != "floor" for node in nodes)
    return DORMAND_PRINCE if is_smooth and len(nodes) <= _SMALL_FIELD else CASH_KARP


# Orders 5 and 4: Cash and Karp (1990).
CASH_KARP = Tableau(
    stages=(
        (),
        (1 / 5,),
        (3 / 40, 9 / 40),
        (3 / 10, -9 / 10, 6 / 5),
        (-11 / 54, 5 / 2, -70 / 27, 35 / 27),
        (1631 / 55296, 175 / 512, 575 / 13824, 44275 / 110592, 253 / 4096),
    ),
    weights=(37 / 378, 0, 250 / 621, 125 / 594, 0, 512 / 1771),
    errors=(-277 / 64512, 0, 6925 / 370944, -6925 / 202752, -277 / 14336, 277 / 7084),
    slack=1.0,
    strictness=0.1,
    bias=0.3,
    steps_per_tick=12,
    steering=Steering(pull=0.4, damping=0.0, patience=0.35),  # contacts come without warning
)

# Orders 8 and 5: the method of Dormand and Prince known as DOP853.
DORMAND_PRINCE = Tableau(
    stages=(
        (),
        (0.05260015195876773,),
        (0.0197250569845379, 0.0591751709536137),
        (0.02958758547680685, 0, 0.08876275643042054),
        (0.2413651341592667, 0, -0.8845494793282861, 0.924834003261792),
        (0.037037037037037035, 0, 0, 0.17082860872947386, 0.12546768756682242),
        (0.037109375, 0, 0, 0.17025221101954405, 0.06021653898045596, -0.017578125),
        (0.03709200011850479, 0, 0, 0.17038392571223998, 0.10726203044637328, -0.015319437748624402,
         0.008273789163814023),
        (0.6241109587160757, 0, 0, -3.3608926294469414, -0.868219346841726, 27.59209969944671, 20.154067550477894,
         -43.48988418106996),
        (0.47766253643826434, 0, 0, -2.4881146199716677, -0.590290826836843, 21.230051448181193, 15.279233632882423,
         -33.28821096898486, -0.020331201708508627),
        (-0.9371424300859873, 0, 0, 5.186372428844064, 1.0914373489967295, -8.149787010746927, -18.52006565999696,
         22.739487099350505, 2.4936055526796523, -3.0467644718982196),
        (2.273310147516538, 0, 0, -10.53449546673725, -2.0008720582248625, -17.9589318631188, 27.94888452941996,
         -2.8589982771350235, -8.87285693353063, 12.360567175794303, 0.6433927460157636),
    ),
    weights=(
         0.054293734116568765, 0, 0, 0, 0, 4.450312892752409, 1.8915178993145003, -5.801203960010585,
         0.3111643669578199, -0.1521609496625161, 0.20136540080403034, 0.04471061572777259),
    errors=(
         0.01312004499419488, 0, 0, 0, 0, -1.2251564463762044, -0.4957589496572502, 1.6643771824549864,
         -0.35032884874997366, 0.3341791187130175, 0.08192320648511571, -0.022355307863886294),
    slack=24.0,
    strictness=400.0,
    bias=0.9,
    steps_per_tick=8,
    steering=Steering(pull=0.1, damping=0.7, patience=0.6),
)  # fmt: skip
