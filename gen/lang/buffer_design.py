"""A traced algorithm on buffers. It becomes a loop nest, or runs on arrays."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rasterloom.gen.backends.numpy.buffers import evaluate, lengths_of
from rasterloom.gen.backends.numpy.numbers import Array as Numbers
from rasterloom.gen.errors import InputError
from rasterloom.gen.identifiers import check_register_name
from rasterloom.gen.ir import DatapathError, Record, pack, symbols, variable
from rasterloom.gen.ir.along import Reduce, Slide, Take
from rasterloom.gen.ir.buffers import Array, Iterated, Load, Prefix, Program, State, is_pointwise
from rasterloom.gen.ir.graph import Axis, Node, Op, Range, described, reachable
from rasterloom.gen.ir.limits import node_budget
from rasterloom.gen.ir.source import Source, attributed_to
from rasterloom.gen.job.compiler.graph import TRIP, graph_of
from rasterloom.gen.job.compiler.nest import Compiled, CompiledNest
from rasterloom.gen.job.compiler.search import best_plan
from rasterloom.gen.job.core import JobCore
from rasterloom.gen.job.layout import Job
from rasterloom.gen.lang.axes import named_axes
from rasterloom.gen.lang.buffer_schedule import Schedule
from rasterloom.gen.lang.buffers import LONGEST, Buffer, BufferAxis, argument, lengths, word_range
from rasterloom.gen.lang.context import Trace, tracing
from rasterloom.gen.lang.design import MOST_NODES, Body
from rasterloom.gen.lang.parameters import KernelParameters
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.tables import registers
from rasterloom.gen.lang.types import Type, output_type
from rasterloom.gen.memory_port import require_addressable
from rasterloom.gen.options import flag
from rasterloom.gen.targets import TARGETS
from rasterloom.hdl.axi.settings import Setting, settings_layout

_MOST_PORTS = 16  # each way, as there are so many AXI IDs


class BufferDesign:
    """`body`, traced for `parameters` and for buffers of these `types`, which `source` declares.

    The schedule is that of the parameters unless one is given. `switches` are further settings of
    one bit, which each job chooses, with what they mean.

    Attributes:
        types: those of the inputs, and `results` those of the outputs.
    """

    def __init__(
        self,
        parameters: Any,
        types: Mapping[str, Buffer],
        body: Body,
        *,
        unrolled: str,
        source: Source | None = None,
        schedule: Schedule | None = None,
        switches: Mapping[str, str] | None = None,
        **_: Any,
    ) -> None:
        self.parameters, self.types, self._unrolled = parameters, types, unrolled
        self._schedule, self._switches = schedule or parameters.schedule, switches or {}
        flags = (Setting(name, range(2), 0, help) for name, help in self._switches.items())
        self._settings = (*parameters.settings(), *flags)
        self._resets: dict[str, int] = {}
        source = source or Source.of_caller()
        given, trace = {}, Trace(on_buffers=True)
        with node_budget(MOST_NODES), tracing(KernelParameters(), trace):
            shapes = {name: form.shape for name, form in parameters.forms().items()}
            for setting in self._settings:
                own = registers(setting)
                self._resets |= zip(own, np.ravel(setting.reset).tolist(), strict=True)
                if setting.name in parameters.SIZES:
                    # What is shown of indices then holds for any length.
                    longest = max(setting.values[-1], 2)
                    length = variable(next(iter(own)), Range(1, longest), steady=True)
                    with attributed_to(source):
                        trace.axes[setting.name] = BufferAxis(setting.name, length)
                else:
                    values = np.array([*own.values()], object).reshape(shapes.get(setting.name, ()))
                    given[setting.name] = Pixels(values, None)
            with attributed_to(source):
                inputs = {name: argument(name, kind) for name, kind in types.items()}
            results = body(given | {name: each for name, (_, each) in inputs.items()})
            outputs, self.results = {}, dict[str, Type]()
            for name, each in results.items():
                array, self.results[name], outputs[array] = _output(name, each, [*lengths()])
            self.program = Program([each for each, _ in inputs.values()], outputs, lengths())
        _require_buffer_operations([*outputs.values()])

    def settings(
        self, shapes: Mapping[str, Sequence[int]], names: Mapping[str, str]
    ) -> dict[str, int]:
        """The sizes of a job on inputs of these `shapes`, which messages call by their `names`."""
        sizes = sizes_of(self.types, shapes, names)
        for name, length in sizes.items():
            most, frozen = getattr(self.parameters, name), self.parameters.control == "none"
            if length > most or (frozen and length < most):
                raise InputError(
                    f"{name} is {length:,} long, but {flag(name)} is {most:,}"
                    f"{' and --control is none' * frozen}; leave it out, or set it to {length}"
                )
        for axis, length in lengths_of(self.program, self._given(sizes)).items():
            if length < 1:
                listed = ", ".join(f"{name}={each}" for name, each in sizes.items())
                raise InputError(
                    f"with {listed}, the axis {axis.name} has no position; give other sizes"
                )
        return sizes

    def _given(self, sizes: Mapping[str, int]) -> dict[str, int]:
        return self._resets | {f"settings.{name}": each for name, each in sizes.items()}

    def evaluate(self, arrays: Mapping[str, Numbers]) -> list[Numbers]:
        """Each output's words, from each input's."""
        shapes = {name: (*each.shape, *self.types[name].shape) for name, each in arrays.items()}
        sizes = self.settings(shapes, {name: name for name in arrays})
        return evaluate(self.program, arrays, self._given(sizes))

    def traced(self) -> str:
        """All that shapes the circuit, beside the parameters' values."""
        graph = graph_of(self.program, chain=1, unrolled=None)
        scattering = (n for each in graph.outputs for n in each.indices if isinstance(n, Node))
        return repr(
            (
                self.program.inputs,
                [each.array for each in graph.outputs],
                described([*graph.roots, *graph.lengths.values(), *scattering]),
            )
        )

    @functools.cached_property
    def nest(self) -> CompiledNest:
        return CompiledNest(self.parameters.top, self.compiled)

    @functools.cached_property
    def compiled(self) -> Compiled:
        with attributed_to(next(iter(self.program.outputs.values())).source):
            return self._compiled()

    def _compiled(self) -> Compiled:
        p, program, schedule = self.parameters, self.program, self._schedule
        target = TARGETS[p.target]
        budget = target.capacity["block_rams"] * target.block_ram_bits // 2
        constraints = schedule.constraints(
            program, self._unrolled, bus_bits=p.axi_width, budget=budget
        )
        arrays = (*program.inputs, *program.outputs)
        if (widest := max(each.storage for each in arrays)) > p.axi_width:
            raise InputError(f"--axi-width {p.axi_width} splits an element; use {widest} or more")
        moved = constraints.lanes * max(each.storage for each in program.inputs)
        chain = schedule.chain or -(-moved // p.axi_width)
        graph = graph_of(program, chain=chain, unrolled=constraints.unrolled)
        if schedule.chain and not graph.sequencing:
            raise InputError("--chain is for a kernel that calls iterate(); leave it out")
        settings = symbols(settings_layout(self._settings), "settings", steady=True)
        if graph.sequencing:
            setattr(
                settings, TRIP, variable(f"settings.{TRIP}", graph.sequencing.word, steady=True)
            )
        plan = best_plan(graph, constraints, settings)
        if max(len(plan.reads), len(plan.writes)) > _MOST_PORTS:
            raise InputError(
                f"this kernel needs over {_MOST_PORTS} streams from or to memory; split it"
            )
        resets = Record(**{each.name: each.reset for each in self._settings})
        return Compiled(program, graph, plan, p.bus, resets, self._switches, schedule.strip)

    def core(self, name: str) -> JobCore:
        p, nest = self.parameters, self.nest
        job = Job(nest, p.largest)
        if not nest.suits(job.settings):
            shapes = {
                e.name: (*job.layout(e).shape, *self.types[e.name].shape) for e in nest.operands
            }
            self.settings(shapes, {})
        require_addressable(sum(job.layout(each).bytes for each in nest.buffers), p.address_bits)
        for each in nest.buffers:
            check_register_name(each.register, "the register")
            if each.register in p.options() or [b.name for b in nest.buffers].count(each.name) > 1:
                raise InputError(f"two things would have the register {each.register}; rename one")
        return JobCore.of(name, p)


def _output(name: str, value: Pixels, axes: Sequence[Axis]) -> tuple[Array, Type, Node]:
    """Unless it is declared, its axes are in the order in which the kernel first named them."""
    numbers, by_name = [*value.values.flat], {each.name: each for each in axes}
    with attributed_to(numbers[0].node.source):
        if value.fields:
            raise DatapathError("a buffer holds no records; return a dict of its fields")
        kind = replace(output_type(numbers, value.declared), shape=value.shape)
        bounds, raw = word_range(kind), [each.round(kind.fraction) for each in numbers]
        word = pack(raw, [kind.range] * len(raw)) if kind.shape else raw[0]
    own = (
        [by_name[n] for n in kind.axes]
        if isinstance(kind, Buffer)
        else [a for a in axes if a in named_axes(value)]
    )
    return Array(name, (*own,), bounds, getattr(kind, "storage", 0)), kind, word.node


def _require_buffer_operations(roots: list[Node]) -> None:
    for node in reachable(roots):
        if isinstance(node.detail, Iterated):
            step = node.detail.iteration
            _require_buffer_operations([*step.results, *filter(None, [step.stop])])
        known = isinstance(node.detail, Load | Slide | Reduce | Take | Prefix | State | Iterated)
        if not (known or is_pointwise(node) or node.op is Op.PREVIOUS):
            raise DatapathError(
                "this works on video, and not on buffers; use .shift(), .at() and reductions "
                "along their axes",
                node.source,
            )


def sizes_of(
    types: Mapping[str, Buffer], shapes: Mapping[str, Sequence[int]], names: Mapping[str, str]
) -> dict[str, int]:
    """The length of each axis, on which the inputs of these `shapes` must agree."""
    found: dict[str, tuple[int, str]] = {}
    for role, kind in types.items():
        name, shape, count = names.get(role, role), (*shapes[role],), len(kind.axes)
        fits = len(shape) >= count and all(0 < each <= LONGEST for each in shape)
        if not fits or shape[count:] != kind.shape:
            raise InputError(
                f"{name} has the shape {shape}, and `{role}` is a {kind!r}; give it {count} "
                f"ax{'ie'[count > 1]}s of 1 to {LONGEST:,} elements"
                + ", and then its channels"
                * bool(kind.shape)
            )
        for axis, length in zip(kind.axes, shape, strict=False):
            if (first := found.setdefault(axis, (length, name)))[0] != length:
                raise InputError(
                    f"along {axis}, {name} has {length:,} elements and {first[1]} has "
                    f"{first[0]:,}; give them as many"
                )
    return {axis: length for axis, (length, _) in found.items()}
