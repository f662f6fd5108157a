"""A kernel on endless streams of samples: its parameters, its design, and calling it on arrays."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from rasterloom.gen.backends.amaranth.stencil import Schedule
from rasterloom.gen.backends.amaranth.streaming import streaming
from rasterloom.gen.backends.numpy.numbers import Array
from rasterloom.gen.backends.numpy.streams import Running
from rasterloom.gen.core import VideoCore
from rasterloom.gen.errors import InputError
from rasterloom.gen.ir import DatapathError, leaves
from rasterloom.gen.ir.frames import Anchor, Feedback, Inside, Sum
from rasterloom.gen.ir.graph import Node, Op, reachable
from rasterloom.gen.ir.streams import Decimated, Delayed, reach
from rasterloom.gen.lang.context import current, trace, tracing
from rasterloom.gen.lang.definition import Kernel
from rasterloom.gen.lang.design import Body, Design
from rasterloom.gen.lang.parameters import MOST_FOLD, MOST_PIXELS
from rasterloom.gen.lang.pixels import OneValueError, Pixels
from rasterloom.gen.lang.samples import require_real, to_frame, to_values
from rasterloom.gen.lang.streams import Stream
from rasterloom.gen.lang.tables import indexed_by_cycle, placed
from rasterloom.gen.lang.types import Type
from rasterloom.gen.options import option
from rasterloom.gen.parameters import Parameters, technology_for
from rasterloom.gen.passes.islands import fold_sums
from rasterloom.gen.passes.multipliers import multiplier_budget
from rasterloom.gen.passes.rates import InBeats, Pace
from rasterloom.gen.passes.recurrences import loops
from rasterloom.gen.stream_core import StreamCore
from rasterloom.gen.tracebacks import UserFramesOnly
from rasterloom.hdl.axi.settings import Setting, settings_layout
from rasterloom.hdl.stream.chain import Chain
from rasterloom.hdl.video import VideoPort
from rasterloom.hdl.video.shell import joined


class StreamParameters(Parameters):
    SIDES: ClassVar[Any] = ()
    SIZES = ()

    clock: float = 150.0

    unroll: int | str = option(1, "samples a beat", limits=(1, MOST_PIXELS), by_axis=True)
    fold: int = option(
        1, "cycles that a beat may take, for its sums and loops", limits=(1, MOST_FOLD)
    )

    @property
    def frame(self) -> tuple[int, int]:
        """Figures that are given for a frame are those of a million samples."""
        return 1, 1_000_000


class StreamDesign(Design):
    """A `Design` whose ports are endless. A block of samples is a frame of one row.

    Attributes:
        decimation: the inputs' samples for each of the outputs'.
        memory: the inputs' samples that pass until every delay and tap is full.
    """

    def __init__(
        self, parameters: Any, types: Mapping[str, Type], body: Body, **options: Any
    ) -> None:
        super().__init__(parameters, types, functools.partial(_endless, body), **options)
        self.decimation = _level(self.results) + 1
        self.inputs = tuple(replace(port, endless=True) for port in self.inputs)
        lanes = Pace(self.inputs[0].lanes).lanes(self.decimation - 1)
        self.outputs = tuple(_in_order(port, lanes) for port in self.outputs)
        self._core = functools.partial(StreamCore, decimation=self.decimation)
        nodes = reachable(each.node for each in leaves([*self._values.values()]))
        self.memory, self.is_recurrent = reach(nodes), bool(loops(nodes))

    @property
    def group(self) -> int:
        """The inputs' samples for each beat of the outputs."""
        return self.outputs[0].lanes * self.decimation

    def size_of(self, name: str, height: int, width: int) -> tuple[int, int]:
        return height, -(-width // self.decimation)

    def started(self) -> Callable[..., list[Array]]:
        """`evaluate` for block after block, from reset on. Keywords change registers for good."""
        outputs = [leaves(each) for each in self._values.values()]
        running, written = Running(outputs, self.decimation), dict[str, int]()

        def run(blocks: Sequence[Array], /, **settings: Any) -> list[Array]:
            for name, raw in settings.items():
                places = [f".{n}" for n in range(len(raw))] if np.ndim(raw) else [""]
                names = (f"settings.{name}{each}" for each in places)
                written.update(zip(names, np.ravel(raw).tolist(), strict=True))
            return running.take(self._given(blocks) | written, blocks[0].shape[1])

        return run

    def evaluate(self, frames: Sequence[Array], state: Any = None) -> list[Array]:
        return self.started()(frames)

    def _is_network(self) -> bool:
        return False

    def require_shape(self, samples: Array, port: VideoPort, name: str) -> None:
        """A complex sample is two channels, I and then Q."""
        kind, is_complex = self.types[port.name], samples.dtype.kind == "c"
        own = (*samples.shape, *[2] * is_complex)
        if not samples.size or not samples.ndim or own[1:] != kind.shape:
            raise InputError(
                f"{name} {'is complex, and ' * is_complex}has shape {samples.shape}, but "
                f"`{port.name}` is a {kind}; give one or more samples, shaped "
                f"({', '.join(map(str, ('samples', *kind.shape)))}{',' * (not kind.shape)})"
            )

    def block(self, samples: Array, port: VideoPort, name: str, *, raw: bool = False) -> Array:
        """A port's integers for these `samples`."""
        self.require_shape(samples, port, name)
        if samples.dtype.kind == "c":
            samples = np.stack([samples.real, samples.imag], axis=-1)
        require_real(samples, name)
        return to_frame(samples.reshape(1, len(samples), -1), port, name, raw=raw)

    def _in_beats(self, schedule: Schedule) -> InBeats:
        outputs = [[each.node for each in leaves(own)] for own in self._values.values()]
        pace = Pace(schedule.lanes.get("x", 1), schedule.fold)
        graph = InBeats(outputs, self.decimation - 1, pace)
        graph.roots = indexed_by_cycle(fold_sums(graph.roots, pace))
        return graph

    def _read_by(self) -> list[Node]:
        return self._in_beats(self._schedule).roots

    @multiplier_budget()
    def _circuit(self, settings: Sequence[Setting], schedule: Schedule, memory: object) -> Chain:
        graph = self._in_beats(schedule)  # Which registers are in RAM depends on the schedule.
        return streaming(
            graph,
            joined([replace(port, lanes=graph.pace.unroll) for port in self.inputs]),
            settings=settings_layout(placed(graph.roots, self.parameters.settings())),
            technology=technology_for(self.parameters),
        )

    def core(self, name: str, *, skew: int = 0) -> VideoCore:
        return super().core(name, skew=0)


def _endless(body: Body, arguments: dict[str, Pixels]) -> Mapping[str, Pixels]:
    """A stream's sums are folded after tracing, when the cycles of each rate are known."""
    trace().endless = True
    try:
        with tracing(replace(current(), fold=1)):
            results = body(arguments)
    except OneValueError as error:
        error.args = (f"{error}. On a stream, delay() and history() give earlier samples",)
        raise
    nodes = reachable(each.node for own in results.values() for each in own.values.flat)
    for node in nodes:
        _require_word(node)
    for node in (each for loop in loops(nodes) for each in loop):
        if isinstance(node.detail, Delayed | Decimated):
            message = "a recurrence sees its own results only through its taps; list each in delay="
            raise DatapathError(message, node.source)
    first = next(iter(results.values())).values.flat[0].node.source
    if len({each.level for each in results.values()} - {None}) > 1:
        message = "the outputs differ in rate; decimate() them alike, or write a kernel for each"
        raise DatapathError(message, first)
    return results


def _require_word(node: Node) -> None:
    if node.axes:
        raise DatapathError("a stream has no named axes; use an array, and --fold", node.source)
    match node.detail:
        case Sum() | Anchor() | Feedback() | Delayed() | Decimated():
            return
        case Inside(axis=1, offset=int(offset)) if offset < 0:
            return
    if node.op is Op.FRAME:
        raise DatapathError(
            "this works on images, and a stream has no rows or frames; use delay(), history(), "
            "decimate() or recur()",
            node.source,
        )


def _level(results: Mapping[str, Pixels]) -> int:
    return max((each.level for each in results.values() if isinstance(each.level, int)), default=0)


def _in_order(port: VideoPort, lanes: int) -> VideoPort:
    """Three channels of samples are no colours, so the first is lowest, as of any number."""
    channels = port.channels
    if channels[0].offset:
        channels = tuple(
            replace(c, name=f"c{n}", offset=n * c.bits) for n, c in enumerate(channels)
        )
    return replace(port, channels=channels, lanes=lanes, endless=True)


class StreamKernel(Kernel):
    """A `Kernel` whose inputs are each a `Stream`. `fold` is the default `--fold`."""

    _ARGUMENT, _PARAMETERS, _DESIGN = Stream, StreamParameters, StreamDesign

    @UserFramesOnly()
    def __init__(self, function: Any = None, *, fold: int = 1, **options: Any) -> None:
        super().__init__(function, **options)
        self._usual["fold"] = StreamParameters.options()["fold"].checked(fold)
        if self.reference:
            raise self._mistake(
                "a kernel on streams takes no reference=; call it on arrays, and compare those"
            )
        for name in self._signature.parameters:
            if (name in self.inputs) != isinstance(self.types.get(name), Stream):
                raise self._mistake(
                    f"`{name}` is an input of a kernel on streams; declare it as in "
                    "Stream[i16], or give it a default"
                    if name in self.inputs
                    else f"`{name}` is a Stream with a default; leave that out, or the Stream[]"
                )
            if (kind := self.types.get(name)) and name in self.inputs and kind.shape == (3,):
                self.types[name] = replace(kind, names=("c0", "c1", "c2"))

    def design(self, parameters: Any, watched: Sequence[int] = ()) -> StreamDesign:
        design = super().design(parameters)
        assert isinstance(design, StreamDesign)
        return design

    def _on_arrays(self, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
        if (backend := options.pop("backend", "model")) != "model":
            raise InputError(
                f'a call on streams takes backend="model", not {backend!r}; '
                "for the Verilog, use rasterloom.run"
            )
        given = self._by_argument(arguments, options, "stream")
        arrays = [np.asarray(given.pop(name)) for name in self.inputs]
        design = self.design(self.parameters.resolve(given))
        pairs = zip(arrays, design.inputs, strict=True)
        blocks = [design.block(each, port, f"`{port.name}`") for each, port in pairs]
        require_one_length([each[0] for each in blocks], self.inputs)
        results = zip(design.evaluate(blocks), design.outputs, strict=True)
        return self._returned(
            {p.name: to_values(each, p, design.results[p.name].shape)[0] for each, p in results}
        )


def require_one_length(streams: Sequence[Array], names: Sequence[str]) -> None:
    for each, name in zip(streams, names, strict=True):
        if len(each) != len(streams[0]):
            raise InputError(
                f"{name} has {len(each):,} samples, and {names[0]} has {len(streams[0]):,}; "
                "cut or pad them to one length"
            )
