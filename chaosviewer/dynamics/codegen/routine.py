"""Compiling all of a system's programs into one function, with numba.

The expression graphs go straight to numba's code generator. No Python source is made, so no text from a system
file can ever run.
"""

import threading
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numba.extending import intrinsic

from chaosviewer.arrays import Integers
from chaosviewer.dynamics.codegen import constraints, jumps, runge_kutta
from chaosviewer.dynamics.codegen.program import (
    Program,
    along,
    assign,
    tangent,
    tangent_targets,
    targets,
    targets_with_divergence,
    with_divergence,
)
from chaosviewer.dynamics.codegen.tableaux import tableau_for
from chaosviewer.dynamics.codegen.writers import Alone, SideBySide
from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.kernels.elementary import LONG_FUNCTIONS, expand
from chaosviewer.dynamics.kernels.fusing import fused
from chaosviewer.dynamics.kernels.instructions import align_stack
from chaosviewer.dynamics.kernels.lanes import ROUTINE
from chaosviewer.errors import ChaosViewerError
from chaosviewer.jit import callback
from chaosviewer.machine_code import digest, fingerprint
from chaosviewer.systems.derivatives import term_sizes
from chaosviewer.systems.effort import limited_effort
from chaosviewer.systems.model import Model

MAX_INSTRUCTIONS = 100_000

_MOST_EFFORT = 1_200_000
_MOST_WRITTEN_OUT = 200  # sines, exponentials and the like, in one program
_MOST_FOR_QUICK_STEP = 3  # variables: more would take too long to compile
_SOURCES = [Path(__file__).parents[2] / folder for folder in ("systems", "dynamics/codegen", "dynamics/kernels")]
_lock = threading.Lock()


class Routine(NamedTuple):
    """`surfaces` has a line for each surface: its kind, and whether it can hold the motion."""

    function: Any
    surfaces: Integers


def has_quick_step(model: Model) -> bool:
    return not model.is_map and len(model.state) <= _MOST_FOR_QUICK_STEP


@lru_cache(maxsize=128)  # so that a routine at hand never waits for another to compile
def routine_for(model: Model, is_alone: bool) -> Routine:
    with _lock:  # or two threads would both compile it
        return _compile(model, is_alone)


@lru_cache(maxsize=128)
def _compile(model: Model, is_alone: bool) -> Routine:
    too_large = ChaosViewerError(
        f"With its derivatives this system is past the limit of {MAX_INSTRUCTIONS:,} operations."
    )
    try:
        with limited_effort(_MOST_EFFORT, too_large):
            holding = constraints.find_constraints(model)
            programs = {job: _expanded(program) for job, program in _programs(model, holding, is_alone).items()}
    except ArithmeticError:
        raise ChaosViewerError("The derivatives of these equations have no finite value.") from None
    if sum(len(program.nodes()) for program in programs.values()) > MAX_INSTRUCTIONS:
        raise too_large

    def generate(_: Any, builder: Any, signature: Any, args: Any) -> None:
        align_stack(builder)
        asked, live, tangents, *blocks = args
        for job, program in programs.items():
            with builder.if_then(builder.icmp_signed("==", asked, asked.type(job))):
                (Alone if is_alone else SideBySide)(model, program, builder, tangents, blocks).write(live)

    body = intrinsic(lambda _, job, live, tangents, source, target, context: (ROUTINE, generate))
    function = callback(
        lambda job, live, tangents, source, target, context: body(job, live, tangents, source, target, context),
        ROUTINE,
        digest(model.structure, is_alone, *map(fingerprint, _SOURCES)),
    )
    can_hold = {constraint.surface for constraint in holding}
    surfaces = [(surface.kind, index in can_hold) for index, surface in enumerate(model.surfaces)]
    return Routine(function, np.array(surfaces, np.int64).reshape(-1, 2))


def _programs(model: Model, holding: list[constraints.Constraint], is_alone: bool) -> dict[int, Program]:
    field, watched = constraints.held_field(model, holding), constraints.watch(model, holding)
    changes = along(model, field, tangent(model))
    slopes = assign(targets_with_divergence(model), with_divergence(model, field))
    programs = {layout.FIELD: Program(slopes, assign(tangent_targets(model), changes))}
    if not model.is_map:
        programs[layout.STEP] = runge_kutta.step(model, tableau_for(model), field, watched)
        if has_quick_step(model) and not is_alone:
            programs[layout.QUICK_STEP] = runge_kutta.quick_step(model, tableau_for(model), field, watched)
        scales = term_sizes(field, assign(model.state, targets(model)))
        programs[layout.ROUNDING] = Program(assign(targets(model), scales))
    if model.surfaces:
        programs[layout.WATCH] = Program(watched)
        programs[layout.JUMP] = jumps.jump(model, holding)
        programs[layout.FIND_MODES] = jumps.find_modes(model)
    if holding:
        programs[layout.RELEASE] = constraints.release(model, holding)
        programs[layout.PROJECT] = constraints.project(model, holding)
    return programs


def _expanded(program: Program) -> Program:
    once, each = (
        {name: value for name, value in part.items() if value is not name}
        for part in (program.once, program.each_tangent)
    )
    is_large = sum(node.op in LONG_FUNCTIONS for node in program.nodes()) > _MOST_WRITTEN_OUT
    values = fused(expand([*once.values(), *each.values()], LONG_FUNCTIONS if is_large else ()))
    return Program(assign(list(once), values[: len(once)]), assign(list(each), values[len(once) :]))
