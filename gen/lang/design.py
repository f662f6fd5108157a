"""A traced algorithm with its ports. It becomes a core or a stage of one, or runs on arrays.

Every kernel comes this way. `Kernel` reads the arguments from a function's signature, and a
catalogue core, whose flags and registers are a class of their own, states them.
"""

import warnings
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np
from loky import cpu_count

from rasterloom.gen.backends.amaranth.chaining import chained, needs_of
from rasterloom.gen.backends.amaranth.network.circuit import Builder
from rasterloom.gen.backends.amaranth.network.core import NetworkCore
from rasterloom.gen.backends.amaranth.network.layouts import needs
from rasterloom.gen.backends.amaranth.network.timing import Timing
from rasterloom.gen.backends.amaranth.offchip import OffChip
from rasterloom.gen.backends.amaranth.stencil import Schedule
from rasterloom.gen.backends.native.frames import Native
from rasterloom.gen.backends.numpy.frames import evaluate_frames
from rasterloom.gen.backends.numpy.network import Program, State, graphs, run_network, size_of
from rasterloom.gen.backends.numpy.numbers import Array
from rasterloom.gen.core import VideoCore
from rasterloom.gen.errors import InputError
from rasterloom.gen.identifiers import check_field_name, check_identifier
from rasterloom.gen.ir import DatapathError, Record, as_expr, leaves, symbols
from rasterloom.gen.ir.frames import Stage
from rasterloom.gen.ir.graph import Node, Op, described, reachable
from rasterloom.gen.ir.limits import node_budget
from rasterloom.gen.lang import context
from rasterloom.gen.lang.anchoring import anchor_all
from rasterloom.gen.lang.axes import unstack
from rasterloom.gen.lang.context import Trace, is_tracing, tracing
from rasterloom.gen.lang.parameters import MOST_FOLD, KernelParameters, lanes_by_axis
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.ports import laid_out, require_widths, sent_to_port, video_ports
from rasterloom.gen.lang.probes import Probe, named
from rasterloom.gen.lang.tables import placed, register_names, registers
from rasterloom.gen.lang.types import Type
from rasterloom.gen.memory_port import on_chip_bits, page_setting, require_no_store, require_port
from rasterloom.gen.parameters import LEAST_WIDTH, ImageParameters, technology_for
from rasterloom.gen.passes.dataflow import Dataflow
from rasterloom.gen.passes.geometry import Extent, Pair
from rasterloom.gen.passes.multipliers import multiplier_budget
from rasterloom.gen.passes.network import Island, Network, used_links
from rasterloom.gen.passes.once import is_foldable, with_results_apart
from rasterloom.gen.passes.retiming import SlowLoopError
from rasterloom.gen.progress import warn_once
from rasterloom.hdl.axi.settings import Setting, settings_layout
from rasterloom.hdl.stream.chain import Chain
from rasterloom.hdl.stream.latency import Rate
from rasterloom.hdl.video import VideoPort, pixel_of
from rasterloom.hdl.video.shell import joined

# Users name fields as they like, and those are looked up by index, never as attributes.
warnings.filterwarnings("ignore", r"Layout of a \w+ includes a field")

# Takes the inputs and the run-time parameters, by name, and gives the outputs by name.
Body = Callable[[dict[str, Pixels]], Mapping[str, Pixels]]
_Kept = TypeVar("_Kept")

_SKEW = 2  # lines, between several inputs
MOST_NODES = 1_000_000  # that tracing may make, whether or not an output needs them


class Design:
    """`body`, traced for `parameters` and inputs of these `types`.

    An input of no type has the parameters' `bits` and `color`.
    Inside a kernel, its registers are constants. A bare `unroll` is of the axis `unrolled`.
    If `strict`, a recurrence that is too slow is refused, and else gets a warning.
    The probes that are `watched`, by their numbers, follow the body's outputs as further ones.

    Attributes:
        results: each output as the body gave it.
        probes: what the body marked with `probe`, by name.
        least_size: the smallest frame, as (height, width).
    """

    _core: Callable[..., VideoCore] = VideoCore

    def __init__(
        self,
        parameters: ImageParameters,
        types: Mapping[str, Type | None],
        body: Body,
        *,
        unrolled: str = "x",
        strict: bool = False,
        watched: Sequence[int] = (),
    ) -> None:
        inner = KernelParameters.inside(parameters)
        usual = Type(inner.bits, shape=(3,) if inner.color == "rgb" else ())
        self.parameters, self.types = parameters, {n: t or usual for n, t in types.items()}
        self._schedule = Schedule(lanes_by_axis(inner.unroll, unrolled), inner.fold, strict)
        lanes = self._schedule.lanes.get("x", 1)
        self.inputs = video_ports("s_axis", {n: t.channels for n, t in self.types.items()}, lanes)
        self._pixel = symbols(pixel_of(joined(self.inputs)), "pixel")

        arguments, self._resets = _images(self._pixel, self.types), dict[str, Any]()
        shapes = {name: form.shape for name, form in parameters.forms().items()}
        for setting in parameters.settings():
            own, resets = registers(setting), np.ravel(setting.reset).tolist()
            self._resets |= zip(own, resets, strict=True)
            held = map(as_expr, resets) if is_tracing() else own.values()
            array = _array([*held], setting.fraction, shapes.get(setting.name, ()))
            arguments[setting.name] = Pixels(array, None)
        trace = Trace(watched=frozenset(watched))
        whole = partial(_watching, body, watched) if watched else body
        self.results, typed = _traced(partial(whole, arguments), inner, trace)
        self.probes: dict[str, Probe] = named(trace.probes, self.results)
        self.made_to_size, axes = trace.made_to_size, trace.axes
        if unknown := self._schedule.lanes.keys() - {"x", *axes}:
            raise InputError(
                f"this core has no axis {min(unknown)} to unroll; use {' or '.join(['x', *axes])}"
            )

        for name in self.results:
            check_identifier(f"m_axis_{name}", "the port")
        laid = {name: laid_out(result, typed[name]) for name, result in self.results.items()}
        channels = {name: own for name, (own, _) in laid.items()}
        sent = {n: sent_to_port(self.results[n], own, trace.links) for n, (_, own) in laid.items()}
        links = used_links(sent.values(), trace.links)
        self._geometry = anchor_all([*sent.values(), *(e for link in links for e in link.roots)])
        self.network = Network(sent, links)
        self.outputs = tuple(map(self._shaped, video_ports("m_axis", channels, lanes)))
        self._values = {
            port.name: Record(
                **dict(zip((c.name for c in port.channels), own.values, strict=False))
            )
            for port, own in zip(self.outputs, sent.values(), strict=True)
        }
        rows, columns = self._geometry.least_size
        self.least_size = rows, max(columns, LEAST_WIDTH)
        self._code: dict[Island, Native] = {}  # once compiled, for this design and for its copies

    def _shaped(self, port: VideoPort) -> VideoPort:
        """Tables, lists and the results of a frame have one lane."""
        sent = self.network.outputs[port.name]
        if sent.anchor is None:
            return replace(port, lanes=1, per_frame=True)
        is_image = sent.grid is None or sent.grid.kind == "image"
        limit = self.network.limit_of(sent)
        return port if is_image else replace(port, lanes=1, limit=limit, is_table=not limit)

    @property
    def showings(self) -> int:
        """How often one picture must be sent, for the outputs to follow from its own results."""
        return self.network.history()[0] + 1

    def of_still(
        self, frames: Sequence[Array], evaluate: Callable[..., list[Array]] | None = None
    ) -> list[Array]:
        """The outputs at the last of those."""
        state: State = {}
        *_, found = ((evaluate or self.evaluate)(frames, state) for _ in range(self.showings))
        return found

    def warn_of_overflow(self, frames: Sequence[Array]) -> None:
        for port, frame in zip(self.outputs, frames, strict=True):
            if port.limit and frame[0, -1, 0]:
                warn_once(f"the list {port.name} has lost items beyond a limit; raise that")

    def traced(self) -> str:
        """All that shapes the circuit, beside the parameters' values."""
        ports = (self.inputs, self.outputs, self.parameters.settings())
        links = [each.described() for each in self.network.links.values()]
        return repr((ports, self._schedule, described(self._roots()), links, self.network.grids))

    def _roots(self) -> list[Node]:
        return [node for each in self.network.reads for node in each.nodes]

    def size_of(self, name: str, height: int, width: int) -> tuple[int, int]:
        """An output's height and width, given the inputs'."""
        return self._size_of(name, self._resets, (height, width))

    def _size_of(self, name: str, registers: Mapping[str, Any], inputs: Pair) -> Pair:
        if (anchor := self.results[name].anchor) is None:
            return 1, 1
        size = size_of(anchor.grid.sides, registers, inputs) if anchor.grid else inputs
        top, left, bottom, right, _ = anchor.margins
        return Extent((anchor.level,) * 2, (top, left), (bottom, right)).size(*size)

    def evaluate(self, frames: Sequence[Array], state: State | None = None) -> list[Array]:
        """Each output's underlying integers, shaped (height, width, channels) as are `frames`.

        It follows the frame that has left `state`, and leaves its own there.
        """
        programs = {each: partial(evaluate_frames, graphs(each)) for each in self.network.islands}
        return self._run(programs, frames, state)

    def native(self, threads: int | None = None) -> Callable[..., list[Array]]:
        """`evaluate`, as machine code on `threads` or all cores."""
        for island in (each for each in self.network.islands if each not in self._code):
            outputs = graphs(island)
            roots = [each.node for each in leaves(outputs)]
            if read := next((each for each in reachable(roots) if each.op is Op.READ), None):
                raise DatapathError("a Memory has no native code; use the model", read.source)
            facts = [(node.source, node.axes) for node in reachable(roots)]
            graph = repr((described(roots), facts, [*map(len, outputs)]))
            self._code[island] = _kept(graph, partial(Native, outputs))
        count = threads or cpu_count()
        programs = {each: partial(code.run, threads=count) for each, code in self._code.items()}
        return partial(self._run, programs)

    def _run(
        self,
        programs: Mapping[Island, Program],
        frames: Sequence[Array],
        state: State | None = None,
    ) -> list[Array]:
        given, size = self._given(frames), frames[0].shape[:2]
        return run_network(self.network, programs, given, size, {} if state is None else state)

    def _given(self, frames: Sequence[Array]) -> dict[str, Any]:
        planes = [frame[..., n] for frame in frames for n in range(frame.shape[2])]
        names = (each.node.detail for each in leaves(self._pixel))
        return dict(zip(names, planes, strict=True)) | self._resets

    def off_chip(self, first: int = 0, schedule: Schedule | None = None) -> OffChip | None:
        """What one circuit of it keeps in memory, if anything, from the beat `first` on."""
        if not (needs := [*needs_of(self._roots())]):
            return None
        lanes = (schedule or self._schedule).lanes.get("x", 1)
        return OffChip(needs, require_port(self.parameters), lanes, first)

    def circuit(self, settings: Sequence[Setting], memory: OffChip | None = None) -> Chain:
        with self._cured(lambda other: self._circuit(settings, other, self.off_chip(0, other))):
            return self._circuit(settings, self._schedule, memory)

    @contextmanager
    def _cured(self, build: Callable[[Schedule], object]) -> Iterator[None]:
        try:
            yield
        except SlowLoopError as refusal:
            refusal.args = (", or use ".join([str(refusal), *self._cures(build)]),)
            raise

    def _cures(self, build: Callable[[Schedule], object]) -> Iterator[str]:
        """The flags that let a slow loop meet the clock. Each has been compiled."""

        def works(**changes: Any) -> bool:
            with suppress(InputError):
                return bool(build(self._schedule._replace(**changes)))
            return False

        lanes, fold, _ = self._schedule
        fewer = [{**lanes, "x": count} for count in range(lanes.get("x", 1) - 1, 0, -1)]
        if fewer and works(lanes=fewer[-1]):
            most = fewer[bisect_left(fewer[:-1], True, key=lambda each: works(lanes=each))]
            yield "--unroll " + ",".join(f"{name}={count}" for name, count in most.items())
        while fold < MOST_FOLD:
            folds = range(fold + 1, fold := min(4 * fold, MOST_FOLD))
            if works(fold=fold):
                failing = bisect_left(folds, True, key=lambda each: works(fold=each))
                yield f"--fold {folds.start + failing}"
                return

    @multiplier_budget()
    def _circuit(
        self, settings: Sequence[Setting], schedule: Schedule, memory: OffChip | None
    ) -> Chain:
        parameters = self.parameters
        inputs = [replace(port, lanes=schedule.lanes.get("x", 1)) for port in self.inputs]
        return chained(
            self._values,
            joined(inputs),
            settings=settings_layout(settings),
            technology=technology_for(parameters),
            schedule=schedule,
            memory=memory,
        )

    def stage(self, name: str) -> Stage:
        """It as a part of a kernel, if it has one output."""
        if self.network.links:
            raise DatapathError(f"{name} is no stage; call its function in rasterloom.vision")
        [result], pixel = self._values.values(), pixel_of(joined(self.inputs))
        return Stage(name, 0, self._geometry.least_size, pixel, result, self._schedule.lanes)

    def core(self, name: str, *, skew: int = _SKEW) -> VideoCore:
        parameters = self.parameters
        self.require_size(*parameters.frame, "the frame")
        settings = parameters.settings(least_size=self.least_size)
        settings = placed(self._read_by(), settings)
        for channel in (each for port in self.outputs for each in port.channels):
            check_field_name(channel.name, "the record's field")
        facts = {"name": name, "parameters": parameters, "outputs": self.outputs}
        facts |= {"inputs": self.inputs, "skew": skew if len(self.inputs) > 1 else 0}
        if self._is_network():
            build = partial(self._network_core, settings, facts)
            with self._cured(build):
                return build(self._schedule)
        settings = self._with_page(settings, memory := self.off_chip())
        circuit = self.circuit(settings, memory)
        return self._core(
            settings=settings,
            circuit=circuit,
            output_sizes=lambda *size: [self.size_of(port.name, *size) for port in self.outputs],
            **facts | self._memory_facts(memory, circuit.rate),
        )

    def _is_network(self) -> bool:
        roots = self._roots()
        has_memory = any(node.op is Op.READ for node in reachable(roots))
        return bool(self.network.links or self.network.grids) or has_memory or is_foldable(roots)

    def _with_page(
        self, settings: Sequence[Setting], memory: OffChip | None
    ) -> tuple[Setting, ...]:
        if not memory:
            require_no_store(self.parameters)
        page = [page_setting(self.parameters, memory.bytes)] if memory else []
        require_widths(self.inputs, self.outputs, whole := (*settings, *page))
        return whole

    def _memory_facts(self, memory: OffChip | None, rate: Rate) -> dict[str, Any]:
        if not memory:
            return {}
        waits = require_port(self.parameters).wait_for_enable
        return memory.facts(rate) | {"waits_for_enable": waits}

    @multiplier_budget()
    def _network_core(
        self, settings: Sequence[Setting], facts: Mapping[str, Any], schedule: Schedule
    ) -> VideoCore:
        p, lanes = self.parameters, schedule.lanes.get("x", 1)
        network = Network(*with_results_apart(self.network.outputs, [*self.network.links.values()]))
        plan = Dataflow(network, leaves(self._pixel), lanes, p.frame, on_chip_bits(p))
        memory = OffChip(own, require_port(p), lanes) if (own := needs(plan)) else None
        settings = self._with_page(settings, memory)
        built = Builder(
            plan,
            joined([replace(port, lanes=lanes) for port in self.inputs]),
            [port if port.lanes == 1 else replace(port, lanes=lanes) for port in self.outputs],
            settings=settings_layout(settings),
            technology=technology_for(p),
            schedule=schedule,
            memory=memory,
        )
        return NetworkCore(
            settings=settings,
            circuit=built.network,
            values=self._resets,
            timing=partial(Timing, plan, built.blocks),
            sizes=lambda *known: [self._size_of(port.name, *known) for port in self.outputs],
            sizing=tuple(name.split(".")[1] for name in network.sizing),
            history=self.network.history(),
            **facts,
            **self._memory_facts(memory, Rate(pixels_per_beat=lanes)),
        )

    def _read_by(self) -> list[Node]:
        """The graph that shows how the circuit reads its registers."""
        return self._roots() + [side.node for each in self.network.grids for side in each.sides]

    def require_size(self, height: int, width: int, what: str) -> None:
        rows, columns = self._geometry.least_size
        if height < rows or width < columns:
            raise InputError(
                f"{what} is {width}x{height}, and this core needs at least {columns}x{rows}; "
                "use a larger frame, or a smaller window or another --border"
            )


def retuned(design: Callable[[Any], Design], p: ImageParameters) -> Design:
    """`design(p)` to run on arrays, traced once for all the values that its registers may have.

    It must follow from `p` alone, which a user's function, free to read anything, need not.
    """
    if is_tracing():  # Inside a kernel, the registers become constants.
        return design(p)
    settings = p.settings()
    resets = {each: np.ravel(each.reset).tolist() for each in settings}
    if any(min(own) < s.values[0] or max(own) > s.values[-1] for s, own in resets.items()):
        return design(p)  # It refuses them in its own words.
    free = {each.name for each in settings} - {*p.SIDES}
    values = ((name, getattr(p, name)) for name in p.options())
    fixed = tuple(value is None if name in free else value for name, value in values)
    ranges = tuple((each.name, each.values, len(own)) for each, own in resets.items())
    found = copy(_kept((design, fixed, ranges), partial(design, p)))
    found.parameters, found._resets = p, dict(found._resets)
    for setting, own in resets.items():
        found._resets |= zip(register_names(setting), own, strict=True)
    return found


def _kept(key: Hashable, make: Callable[[], _Kept]) -> _Kept:
    """What was lately made for an equal `key`, so that a loop over images or settings is quick."""
    slot: list[_Kept] = _slot(key)
    if not slot:
        slot.append(make())
    return slot[0]


@lru_cache(maxsize=64)  # A loop may go round a few dozen sizes of image.
def _slot(_: Hashable) -> list[Any]:
    return []


def _images(pixel: Record, types: Mapping[str, Type]) -> dict[str, Pixels]:
    return {
        name: Pixels(_array(getattr(pixel, name), kind.fraction, kind.shape), 0, declared=kind)
        for name, kind in types.items()
    }


def _array(symbol: Any, fraction: int, shape: tuple[int, ...]) -> Any:
    return np.array([each.scaled(fraction) for each in leaves(symbol)], object).reshape(shape)


def _watching(body: Body, watched: Sequence[int], given: dict[str, Pixels]) -> dict[str, Pixels]:
    """The outputs are renamed, since a probe's name need not be one that a port can have."""
    outputs = {f"out{n}": each for n, each in enumerate(body(given).values())}
    return outputs | {f"probe{n}": context.trace().probes[n].output() for n in watched}


def _traced(
    body: Callable[[], Mapping[str, Pixels]], parameters: KernelParameters, trace: Trace
) -> tuple[dict[str, Pixels], ...]:
    """The outputs, and those from which they take any types that they do not declare.

    A masked signed value, such as `(a - 5) & 255`, had a signed port in the first release. To keep
    that port, a kernel with such a value is traced again as it was then.
    """
    with node_budget(MOST_NODES), tracing(parameters, trace):
        results = {name: unstack(each) for name, each in body().items()}
    if trace.masked and not all(each.declared for each in results.values()):
        as_then = Trace(masks_narrow=False, watched=trace.watched)
        with suppress(DatapathError), node_budget(MOST_NODES), tracing(parameters, as_then):
            released = {name: unstack(each) for name, each in body().items()}
            for each in released.values():
                laid_out(each, each)  # Refused if it is too wide for a port.
            return results, released
    return results, results
