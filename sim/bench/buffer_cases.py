"""The cases that a video core must pass between frame buffers."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rasterloom.gen.core import VideoCore
from rasterloom.gen.errors import InputError
from rasterloom.gen.job.layout import Layout
from rasterloom.hdl.dma.buffered import items_register
from rasterloom.hdl.dma.edge import buffer_names
from rasterloom.hdl.memory import MEMORY_FAULTS, PAGE_BYTES
from rasterloom.sim.beats import Beats, Frame, to_beats
from rasterloom.sim.bench import cases as streaming
from rasterloom.sim.bench.framing_cases import every_end
from rasterloom.sim.bench.sequences import (
    USUAL_HEIGHT,
    USUAL_WIDTH,
    Model,
    SequenceBuilder,
    Steps,
    Stimulus,
    flagged,
)
from rasterloom.sim.bench.steps import Case, Compare, Load, Pace, Read, Reset, Step, Wait, Write


def cases(
    core: VideoCore, model: Model, stimulus: Stimulus, *, seed: int, telling_width: int = 0
) -> list[Case]:
    writers: dict[str, Any] = streaming.WHOLE_FRAMES | {
        "telling_frame_with_stalls": partial(streaming.telling, telling_width),
        "every_end_of_a_word": every_end,
        "register_map": streaming.register_map,
        "one_job_in_its_time": _timed,
        "blocked_then_free": _blocked_then_free,
        **{fault: partial(_bus_error, fault) for fault in MEMORY_FAULTS},
        "reset_in_mid_job": _reset_in_mid_job,
        "settings_between_jobs": _settings_between_jobs,
    }
    return streaming.written(writers, partial(_JobBuilder, core, model, stimulus), seed)


def example(core: VideoCore, model: Model, stimulus: Stimulus, *, telling_width: int) -> Case:
    """One job, with zeros round its results."""

    def write(a: _JobBuilder) -> Steps:
        yield from a.resize(width=telling_width if telling_width > USUAL_WIDTH else None)
        job = a.prepare(a.scene(), noise=False)
        yield from (*job.setting_up, a.start, Wait(), *job.checking)

    builder = _JobBuilder(core, model, stimulus, np.random.default_rng(1))
    [case] = streaming.one_case("example", write, builder)
    return case


class _Job(NamedTuple):
    setting_up: list[Step]
    checking: list[Step]


class _JobBuilder(SequenceBuilder):
    """Each buffer has a place of its own near a page's end, with noise between its rows."""

    _free_from: int | None = None

    @property
    def start(self) -> Write:
        [own] = (e for e in self.core.registers.values() if e.access == "write-1-to-set")
        return Write(own.offset, 1)

    def _allotted(self, size: int) -> int:
        """Below the buffer before, or else from the top again, and never in the core's store."""
        assert self.core.bus is not None
        bus = self.core.bus
        page = getattr(self.parameters, "memory_page", 0) if self.core.stores else 0
        store = range(page * PAGE_BYTES, page * PAGE_BYTES + self.core.store_bytes)
        for end in (self._free_from or 1 << bus.address_bits, 1 << bus.address_bits, store.start):
            start = (end - size) // PAGE_BYTES * PAGE_BYTES
            start -= bus.beat_bytes * self.any_of(range(1, 8))
            if start > 0 and (start >= store.stop or start + size <= store.start):
                self._free_from = start
                return start
        raise InputError("the bench's buffers do not fit in memory; raise --address-bits")

    def prepare(self, scene: Sequence[Frame], *, noise: bool = True, missing: str = "") -> _Job:
        """Memory lacks the first buffer whose name starts with `missing`, if that is given."""
        edge, [results] = self.core.edge, self.expect(scene).frames
        contents = [*self.beats(scene), *map(to_beats, results, edge.outputs)]
        job, names = _Job([], []), buffer_names(edge.inputs, edge.outputs)
        absent = next((name for name in names if missing and name.startswith(missing)), None)
        for number, (name, beats) in enumerate(zip(names, contents, strict=True)):
            before, after, stride = self._buffer(beats, noise=noise)
            address, is_result = self._allotted(len(before)), number >= len(edge.inputs)
            place = {
                "address": address % (1 << 32),
                "address_high": address >> 32,
                "stride": stride,
            }
            own = {f"{name}_{part}": value for part, value in place.items()}
            job.setting_up.extend(self.set(**{n: own[n] for n in own if n in self.settings}))
            if name != absent:
                content = before if is_result else after
                job.setting_up.append(Load(address, content.tobytes(), writable=is_result))
            if is_result:
                job.checking.append(Compare(name, address, Layout(after.shape, 8, (1,)), after))
        for port, frame in zip(edge.outputs, results, strict=True):
            if port.limit:
                offset = self.core.registers[items_register(port)].offset
                job.checking.append(Read(offset, frame.shape[1] - 1))
        job.checking.extend(self.results())
        return job

    def _buffer(self, beats: Beats, *, noise: bool) -> tuple[np.ndarray, np.ndarray, int]:
        """Its bytes without the frame and with it, and its stride."""
        rows = int(beats.last.sum())
        gap = ((0, 0), (0, beats.data.shape[1] * self.any_of(range(3))))
        data, keep = (np.pad(each.reshape(rows, -1), gap) for each in (beats.data, beats.keep))
        before = self.rng.integers(256 if noise else 1, size=data.shape, dtype=np.uint8)
        return before.ravel(), np.where(keep, data, before).ravel(), data.shape[1]

    def finish(self, *faults: str) -> Steps:
        status = self.core.registers["status"].offset
        yield from (Wait(), flagged("done", *faults), Read(self.start.offset, 0))
        yield from (Write(status, (1 << len(self.core.status)) - 1), flagged())

    def through(self, *scenes: Sequence[Frame]) -> Steps:
        for scene in (*self.history(), *scenes):
            job = self.prepare(scene)
            yield from (*job.setting_up, self.start, *self.finish(), *job.checking)


def _timed(a: _JobBuilder) -> Steps:
    yield from a.resize(height=12)
    job, cycles = a.prepare(a.scene()), a.frame_cycles + a.drain_cycles
    yield from (*job.setting_up, a.start, Wait(cycles), flagged("done"), *job.checking)


def _blocked_then_free(a: _JobBuilder) -> Steps:
    yield from a.resize()
    job = a.prepare(a.scene())
    yield from (*job.setting_up, Pace("eager", "blocked"), a.start, Wait(200), flagged())
    yield from (Pace("eager", "eager"), *a.finish(), *job.checking)


def _bus_error(fault: str, a: _JobBuilder) -> Steps:
    """The job ends all the same. After a reset, the next is exact."""
    yield from a.resize()
    job = a.prepare(a.scene(), missing="in_" if fault == "read_error" else "out_")
    yield from (*job.setting_up, a.start, *a.finish(fault))
    if fault == "read_error" and (a.core.history[0] or a.parameters.earlier_frames):
        yield Reset()
        a.forget()
    yield from (*a.resize(), *a.through(a.scene()))


def _reset_in_mid_job(a: _JobBuilder) -> Steps:
    yield from a.resize()
    yield from (*a.prepare(a.scene()).setting_up, Pace("random", "random"), a.start, Wait(100))
    yield from (Reset(), flagged())
    a.forget()
    yield from (*a.resize(), *a.through(a.scene()))


def _settings_between_jobs(a: _JobBuilder) -> Steps:
    yield from a.resize()
    first = a.prepare(a.scene())
    yield from (*first.setting_up, Pace("eager", "blocked"), a.start, Read(a.start.offset, 1))
    yield from (*a.tune(a.any_of), *a.resize(USUAL_HEIGHT - 1, USUAL_WIDTH - 2))
    second = a.prepare(a.scene())
    yield from (*second.setting_up, Pace("eager", "eager"), *a.finish(), *first.checking)
    yield from (a.start, *a.finish(), *second.checking, Read(a.core.registers["frames"].offset, 2))
