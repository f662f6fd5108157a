"""What every command does with a core between video streams."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, islice, pairwise
from math import ceil
from time import perf_counter
from typing import Any, TypeAlias, TypeVar

import numpy as np

from rasterloom.boards.link import Link, connect, require_linkable
from rasterloom.entry import Device, Entry, Forecast, MismatchError
from rasterloom.gen.core import VideoCore
from rasterloom.gen.edge_core import with_edge
from rasterloom.gen.edge_parameters import edge_value
from rasterloom.gen.errors import InputError, ToolError
from rasterloom.gen.model.cycles import Memory
from rasterloom.gen.parameters import Parameters
from rasterloom.gen.progress import announce
from rasterloom.hdl.video import VideoPort
from rasterloom.sim import runner
from rasterloom.sim.beats import Beats, Frame, to_beats, to_frame
from rasterloom.sim.bench import buffer_cases
from rasterloom.sim.bench.cases import cases, example
from rasterloom.sim.bench.sequences import Model, Remembering, Stimulus, following
from rasterloom.sim.bench.steps import Case
from rasterloom.sim.metrics.mismatches import first_difference

T = TypeVar("T")
# A model whose parameters are fixed. If it is `Remembering`, it also takes the state.
Compiled: TypeAlias = Callable[..., Sequence[Frame]]
Streams: TypeAlias = dict[VideoPort, Beats]


@dataclass(frozen=True, kw_only=True)
class VideoEntry(Entry):
    """Its `host` gets a `VideoDevice`.

    Attributes:
        telling_width: that of a frame which brings all of the circuit into play.
        inline: what the core makes of images inside a kernel, given its parameters.
        native: its machine code, given the parameters and the threads; None for all cores.
        made_to_size: whether, with these parameters, a core for larger frames would not serve.
        on_a_monitor: the values to show darkest and brightest, unless its type's least and most.
    """

    model: Model
    stimulus: Stimulus
    telling_width: Callable[[Any], int] = lambda _: 0
    inline: Callable[[Any, Sequence[Any]], Any] | None = None
    native: Callable[[Any, int | None], Compiled] | None = None
    made_to_size: Callable[[Any], bool] = lambda _: False
    on_a_monitor: Callable[[Any], tuple[float, float]] | None = None

    def core(self, parameters: Parameters) -> VideoCore:
        return with_edge(self.generate(parameters))

    def device(self, chosen: Mapping[str, Any], *, rtl: bool) -> "VideoDevice":
        if rtl and edge_value(self.parameters.resolve(chosen), "omit"):
            raise InputError("the results need every channel; leave --omit out, or use `sim`")
        return VideoDevice(self, chosen, rtl=rtl)

    def natively(self, chosen: Mapping[str, Any], threads: int | None) -> Device:
        return (
            _NativeDevice(self, chosen, threads)
            if self.native
            else super().natively(chosen, threads)
        )

    def on_board(self, chosen: Mapping[str, Any], port: str, baud: int) -> "VideoDevice":
        return _BoardDevice(self, chosen, port, baud)

    def bench_size(self, parameters: Parameters) -> dict[str, int]:
        telling = self.telling_width(parameters)
        size = zip(parameters.SIDES, (min(max(telling, 8), 48), max(telling, 16)), strict=True)
        return {side: length for side, length in size if side in parameters.SIZES}

    def cases(self, core: VideoCore, *, seed: int) -> list[Case]:
        telling = self.telling_width(core.parameters)
        own = buffer_cases.cases if core.edge.in_memory else cases
        return own(core, self.model, self.stimulus, seed=seed, telling_width=telling)

    def example(self, core: VideoCore) -> Case:
        telling = self.telling_width(core.parameters)
        own = buffer_cases.example if core.edge.in_memory else example
        return own(core, self.model, self.stimulus, telling_width=telling)

    def forecast(self, core: VideoCore, memory: Memory) -> Forecast:
        size = core.parameters.frame
        peak = core.peak_bytes * core.parameters.clock * 1e6
        latency = core.wait_cycles(*size)
        burst = core.bus.longest_burst * core.bus.beat_bytes if core.bus else 1
        cycles, short = core.period(*size), peak / (memory.sustained(burst) * 1e9)
        free = Forecast(cycles, min(core.frame_cycles(*size), cycles), latency, peak)
        return (
            free._replace(cycles=ceil(cycles * short), limited_by="memory") if short > 1 else free
        )

    def simulated_cycles(self, core: VideoCore, verilog: str, memory: Memory) -> int:
        """From the end of one frame to the end of the next, with enough pressing behind."""
        p = core.parameters
        behind = 1 + core.latency.rows // p.frame[0]
        scenes = [self._largest(p)] * (p.earlier_frames + core.history[0] + 2 + behind)
        streamed = runner.stream(core, verilog, scenes, registers=core.enabling, memory=memory)
        ends = [each.frame_end for each in streamed if each.frame_end]
        if len(ends) < len(scenes):
            raise ToolError(
                f"the Verilog hung in frame {len(ends) + 1}; `rasterloom sim` may show why"
            )
        return ends[-behind - 1] - ends[-behind - 2]

    def workload(self, parameters: Parameters) -> Callable[[], object]:
        frames = self._largest(parameters) * (parameters.earlier_frames + 1)
        return partial(self.model, parameters, frames)

    def native_workload(self, parameters: Parameters) -> Callable[[], object] | None:
        frames = self._largest(parameters) * (parameters.earlier_frames + 1)
        return self.native and partial(self.native(parameters, None), frames)

    def _largest(self, parameters: Parameters) -> list[Frame]:
        return self.stimulus(parameters, np.random.default_rng(1), parameters.frame)


class VideoDevice(Device):
    is_board = False
    latest: Sequence[Frame] = ()  # the scene that it has last worked on
    _DOING = "Running the golden model"

    def __init__(self, entry: VideoEntry, chosen: Mapping[str, Any], *, rtl: bool) -> None:
        super().__init__(entry.parameters, chosen, rtl=rtl)
        self._entry = entry

    def _made_to_size(self) -> bool:
        return self._entry.made_to_size(self.parameters)

    def _like(self, entry: VideoEntry, chosen: Mapping[str, Any]) -> "VideoDevice":
        return entry.device(chosen, rtl=self._rtl)

    def beside(self, entry: VideoEntry, chosen: Mapping[str, Any]) -> "VideoDevice":
        """Another core on the same kind of device, whose cycles count with this one's."""
        other = self._like(entry, chosen)
        other._count = self._count  # type: ignore[method-assign]
        other.at_work = self.at_work
        return other

    def unchecked(
        self, entry: VideoEntry, frames: Sequence[Frame], showings: int
    ) -> Sequence[Frame] | Streams:
        """What such a device makes of `frames` for another core of the same parameters.

        Verilog gives its streams as they came, right or wrong. Its cycles do not count here.
        """
        other = self._like(entry, self.chosen)
        other.parameters = self.parameters
        if not self._rtl:
            return other.process(frames, showings)
        with other._started([frames] * showings, frames[0].shape[:2], showings) as results:
            return next(islice(results, showings - 1, None))

    def process(self, frames: Sequence[Frame], showings: int = 1) -> Sequence[Frame]:
        """What comes out of each output in the end, for one frame on each input so many times."""
        *_, outputs = self.series([frames] * showings)
        return outputs

    def series(self, scenes: Sequence[Sequence[Frame]]) -> Iterator[Sequence[Frame]]:
        """The same for several scenes of one size, which follow each other with no gap."""
        tagged = ((None, each) for each in scenes)
        return (outputs for _, outputs in self.streaming(tagged, len(scenes)))

    def streaming(
        self, scenes: Iterable[tuple[T, Sequence[Frame]]], count: int = 0
    ) -> Iterator[tuple[T, Sequence[Frame]]]:
        """The same for any number, with a few in memory at a time. Each keeps its tag.

        Bad input among them is raised once those before it have come out. With their `count`,
        a simulation shows its progress.
        """
        return self.at_work.enter_context(closing(self._streaming(scenes, count)))

    def _streaming(
        self, scenes: Iterable[tuple[T, Sequence[Frame]]], count: int
    ) -> Generator[tuple[T, Sequence[Frame]], None, None]:
        state: dict[str, Any] = {}
        if not self._rtl:
            for number, (tag, frames) in enumerate(scenes):
                if not number:
                    announce(self._DOING)
                self.latest = frames
                yield tag, self._modelled(frames, state)
            return

        sent, refusals = deque[tuple[T, Sequence[Frame]]](), list[InputError]()

        def sending() -> Iterator[Sequence[Frame]]:
            try:
                for each in scenes:
                    sent.append(each)
                    yield each[1]
            except InputError as error:
                refusals.append(error)

        first = [*islice(remaining := sending(), 1)]
        if first:
            with self._started(chain(first, remaining), first[0][0].shape[:2], count) as results:
                while sent:
                    tag, frames = sent.popleft()
                    self.latest = frames
                    modelled = cache(partial(self._modelled, frames, state))
                    with suppress(Exception):  # It is raised again, after any of the hardware's.
                        modelled()
                    yield tag, _checked(next(results), modelled())
        if refusals:
            raise refusals[0]

    def _modelled(self, scene: Sequence[Frame], state: dict[str, Any]) -> Sequence[Frame]:
        return following(self._entry.model, self.parameters, scene, state)

    @contextmanager
    def _started(
        self, scenes: Iterable[Sequence[Frame]], size: tuple[int, ...], count: int
    ) -> Iterator[Iterator[Streams]]:
        """What the hardware gives for each scene, by when it has taken the next from `scenes`."""
        entry, generated = self._entry, self._generated()

        def prepare() -> runner.Simulation:
            core = entry.core(generated)
            settings = self._retuned(core) | core.enabling
            return runner.Simulation.of(core, entry.verilog(core).text, size, registers=settings)

        if entry.own:
            simulation = prepare()
        else:
            key = entry.identity(generated), entry.identity(self.parameters), str(size)
            simulation = runner.Simulation.remembered(prepare, *key)

        def counted(results: Iterable[runner.Streamed]) -> Iterator[Streams]:
            cycles, seconds = 0, 0.0
            for each in results:
                self._count(each.cycles - cycles, each.seconds - seconds)
                cycles, seconds = each.cycles, each.seconds
                yield dict(zip(simulation.outputs, each.beats, strict=True))

        with simulation.started(scenes, count) as results:
            yield counted(results)


class _NativeDevice(VideoDevice):
    _DOING = "Running native code"

    def __init__(self, entry: VideoEntry, chosen: Mapping[str, Any], threads: int | None) -> None:
        super().__init__(entry, chosen, rtl=False)
        self._threads, self._timed = threads, self
        self._compiled: tuple[Parameters, Compiled] | None = None

    def _like(self, entry: VideoEntry, chosen: Mapping[str, Any]) -> VideoDevice:
        other = _NativeDevice(entry, chosen, self._threads)
        other._timed = self._timed
        return other

    def _modelled(self, scene: Sequence[Frame], state: dict[str, Any]) -> Sequence[Frame]:
        entry, p = self._entry, self.parameters
        assert entry.native is not None
        if self._compiled is None or self._compiled[0] is not p:
            self._compiled = p, entry.native(p, self._threads)
        code, began = self._compiled[1], perf_counter()
        if isinstance(entry.model, Remembering):
            results = code(scene, state)
        else:
            results = following(lambda _, frames: code(frames), p, scene, state)
        self._timed.native_seconds = (self._timed.native_seconds or 0) + perf_counter() - began
        return results


class _BoardDevice(VideoDevice):
    is_board = True

    def __init__(self, entry: VideoEntry, chosen: Mapping[str, Any], port: str, baud: int) -> None:
        super().__init__(entry, chosen, rtl=True)
        self._line = port, baud

    def _generated(self) -> Any:
        """With the board's own largest frame, on which the widths of its results may depend."""
        p = super()._generated()
        core = require_linkable(self._entry.core(p))
        with connect(*self._line, core) as link:
            return replace(p, **{n: link.read(n) for n in p.SIZES if n in core.registers})

    @contextmanager
    def _started(
        self, scenes: Iterable[Sequence[Frame]], size: tuple[int, ...], count: int
    ) -> Iterator[Iterator[Streams]]:
        core = self._entry.core(self._generated())
        announce(f"Sending {count or 'the'} frame{'s' * (count != 1)} to {self._line[0]}")
        values = {s.name: s.reset for s in self.parameters.settings() if s.name in core.registers}
        due = core.with_registers(values).output_beats(*self.parameters.frame)

        def streamed(link: Link) -> Iterator[Streams]:
            for scene, _ in pairwise(chain(scenes, [[]])):
                sent = [to_beats(*each) for each in zip(scene, core.inputs, strict=True)]
                rows = link.stream(sent[0].marks, [each.data for each in sent], due)
                received = (Beats.marked(each[:, 1:], each[:, 0]) for each in rows)
                self.checked = True
                yield dict(zip(core.outputs, received, strict=True))

        with connect(*self._line, core) as link:
            link.write(values | core.enabling)
            yield streamed(link)


def _checked(found: Streams, model: Sequence[Frame]) -> list[Frame]:
    outputs = list(zip(found.values(), model, found, strict=True))
    for beats, expected, port in outputs:
        if wrong := first_difference(beats, expected, port):
            raise MismatchError(f"{port.name}: {wrong}" if len(outputs) > 1 else wrong)
    return [to_frame(beats, port, *expected.shape[:2]) for beats, expected, port in outputs]
