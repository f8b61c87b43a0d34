"""Writing a program as SIMD instructions. The lanes hold either several runs, or the tangents of one."""

from abc import ABC, abstractmethod
from functools import cache
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils

from chaosviewer.dynamics.codegen.program import Program, is_per_tangent, scheduled
from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.kernels.elementary import LONG_FUNCTIONS, call_shared
from chaosviewer.dynamics.kernels.instructions import broadcast, instruction, vector
from chaosviewer.systems.expressions import Expr, dependents, ordered
from chaosviewer.systems.model import Model

_REGISTER = 8  # doubles in the widest
_FEW_VARIABLES = 4
_FEW_NODES = 6000  # more would make the faster forms too slow to compile


@cache
def _has_widest_registers() -> bool:
    return bool(binding.get_host_cpu_features().get("avx512f"))


class Writer(ABC):
    """`blocks` are the source, the target and the context, as pointers to numbers."""

    row: int  # numbers in a row
    run_width: int  # of the values that all tangents share
    tangent_width: int

    def __init__(self, model: Model, program: Program, builder: Any, tangents: Any, blocks: list[Any]) -> None:
        self.model, self.program, self.builder, self.tangents, self.blocks = model, program, builder, tangents, blocks
        self.whole = tangents.type
        self.is_small = len(model.state) <= _FEW_VARIABLES and len(program.nodes()) <= _FEW_NODES
        repeated = ordered(program.each_tangent.values())
        self.varying = dependents(repeated, filter(is_per_tangent, repeated))

    @abstractmethod
    def write(self, live: Any) -> None: ...

    @abstractmethod
    def load(self, name: Expr, column: Any) -> Any: ...

    @abstractmethod
    def store(self, name: Expr, column: Any, value: Any) -> None: ...

    def write_part(self, passes: Any | None) -> None:
        """The tangents take so many passes, or with None a single one that overlaps with the rest."""
        once, each, builder = self.program.once, self.program.each_tangent, self.builder
        if not each:
            self._run(scheduled(once.values()), once, None, {})
        elif not self.is_small:
            self._with_tangents(passes)
        else:  # worth a second copy, which keeps nothing for the tangents
            with builder.if_else(cgutils.is_not_null(builder, self.tangents)) as (with_tangents, without):
                with with_tangents:
                    self._with_tangents(passes)
                with without:
                    self._run(scheduled(once.values()), once, None, {})

    def _with_tangents(self, passes: Any | None) -> None:
        once, each = self.program.once, self.program.each_tangent
        if passes is None:
            self._run(scheduled([*once.values(), *each.values()]), once | each, self.whole(0), {})
            return
        repeated, values = scheduled(each.values()), dict[Expr, Any]()
        shared = (node for node in repeated if node not in self.varying)
        self._run(scheduled([*once.values(), *shared]), once, None, values)
        with cgutils.for_range(self.builder, passes) as loop:
            self._run(repeated, each, loop.index, values)

    def _run(self, nodes: list[Expr], results: dict[Expr, Expr], column: Any, values: dict[Expr, Any]) -> None:
        builder, spread = self.builder, dict[Expr, Any]()

        def value_of(node: Expr, for_tangents: bool) -> Any:
            if not for_tangents or values[node].type.count == self.tangent_width:
                return values[node]
            if node not in spread:
                number = builder.extract_element(values[node], self.whole(0))
                spread[node] = broadcast(builder, number, self.tangent_width)
            return spread[node]

        for node in nodes:
            if node not in values:
                args = [value_of(arg, node in self.varying) for arg in node.args]
                if node.op == "symbol":
                    values[node] = self.load(node, column)
                elif node.op in LONG_FUNCTIONS:
                    values[node] = call_shared(builder, node.op, *args)
                else:
                    values[node] = instruction(builder, node, args, self.run_width)
        for name, result in results.items():
            self.store(name, column, value_of(result, is_per_tangent(name)))

    def address(self, name: Expr, column: Any, width: int) -> Any:
        if name.value[0] == "column":
            return self.address(name.value[2], self.whole(name.value[1]), width)
        kind, (index, row) = name.value[0], (*name.value[1:], 0, 0)[:2]
        size, (source, target, context) = len(self.model.state), self.blocks
        surface = layout.CONTEXT_ROWS + layout.SURFACE_ROWS * index
        parameters = layout.CONTEXT_ROWS + layout.SURFACE_ROWS * len(self.model.surfaces)
        errors = parameters + len(self.model.parameters)
        rows, offset, stride = {
            "state": (source, index, 0),
            "target": (target, index, 0),
            "tangent": (source, size + 1 + index, size),
            "tangent target": (target, size + 1 + index, size),
            "time": (context, layout.CLOCK, 0),
            "step size": (context, layout.STEP_SIZE, 0),
            "selected": (context, layout.SELECTED, 0),
            "mode": (context, surface + layout.MODE, 0),
            "surface": (context, surface + row, 0),
            "parameter": (context, parameters + index, 0),
            "error": (context, errors + index, 0),
            "tangent result": (context, errors + size + 1, 1),
        }[kind]
        if stride:
            rows = self.builder.gep(rows, [self.builder.mul(column, self.whole(stride * self.row))])
        return self.builder.bitcast(self.builder.gep(rows, [self.whole(offset * self.row)]), vector(width).as_pointer())


class SideBySide(Writer):
    """A run in each lane. A row is taken in parts, so that a step stays mostly in registers."""

    row = layout.LANES

    def write(self, live: Any) -> None:
        builder, whole, blocks = self.builder, self.whole, self.blocks
        # Two registers of doubles fill one of singles, and give a small system enough independent work.
        registers = 2 if self.is_small and _has_widest_registers() else 1
        width = self.run_width = self.tangent_width = registers * _REGISTER
        # A count that LLVM cannot know, or it would unroll the loop and compile each program several times.
        has_more = cgutils.is_not_null(builder, builder.lshr(live, whole(width)))
        with cgutils.for_range(builder, builder.select(has_more, whole(self.row // width), whole(1))) as part:
            first = builder.mul(part.index, whole(width))
            lanes = builder.and_(builder.lshr(live, first), whole(2**width - 1))
            with builder.if_then(cgutils.is_not_null(builder, lanes)):
                self.blocks = [builder.gep(block, [first]) for block in blocks]
                self.write_part(self.tangents)

    def load(self, name: Expr, column: Any) -> Any:
        return self.builder.load(self.address(name, column, self.run_width))

    def store(self, name: Expr, column: Any, value: Any) -> None:
        self.builder.store(value, self.address(name, column, self.run_width))


class Alone(Writer):
    """One run, with a tangent in each lane. Spare lanes repeat the last tangent."""

    row = run_width = 1

    def write(self, live: Any) -> None:
        builder, whole = self.builder, self.whole
        width = self.tangent_width = min(1 << (len(self.model.state) - 1).bit_length(), _REGISTER)
        self.write_part(
            None if self.is_small else builder.udiv(builder.add(self.tangents, whole(width - 1)), whole(width))
        )

    def load(self, name: Expr, column: Any) -> Any:
        if not is_per_tangent(name):
            return self.builder.load(self.address(name, None, 1))
        numbers = [self.builder.load(address) for address in self._addresses(name, column)]
        lanes = broadcast(self.builder, numbers[0], self.tangent_width)
        for lane, number in enumerate(numbers[1:], 1):
            lanes = self.builder.insert_element(lanes, number, self.whole(lane))
        return lanes

    def store(self, name: Expr, column: Any, value: Any) -> None:
        if not is_per_tangent(name):
            self.builder.store(value, self.address(name, None, 1))
            return
        for lane, address in enumerate(self._addresses(name, column)):
            self.builder.store(self.builder.extract_element(value, self.whole(lane)), address)

    def _addresses(self, name: Expr, column: Any) -> list[Any]:
        builder, whole = self.builder, self.whole
        first, last = builder.mul(column, whole(self.tangent_width)), builder.sub(self.tangents, whole(1))
        wanted = (builder.add(first, whole(lane)) for lane in range(min(len(self.model.state), self.tangent_width)))
        columns = (builder.select(builder.icmp_signed("<", each, last), each, last) for each in wanted)
        return [builder.bitcast(self.address(name, each, 1), ir.DoubleType().as_pointer()) for each in columns]
