"""Writes the steps of a streaming case, with what the golden model expects of them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from rasterloom.gen.core import VideoCore
from rasterloom.gen.ir import Range
from rasterloom.gen.parameters import LEAST_WIDTH
from rasterloom.hdl.memory import PAGE_BYTES
from rasterloom.hdl.video import beats_of
from rasterloom.sim.beats import Beats, Frame, to_beats
from rasterloom.sim.bench.steps import (
    Expect,
    Load,
    Send,
    Status,
    Step,
    Write,
)

# The golden model: parameters and one frame for each input, to one for each output.
Model: TypeAlias = Callable[[Any, Sequence[Frame]], Sequence[Frame]]
# Makes up one frame for each input, of a (height, width), such as the core is meant for.
Stimulus: TypeAlias = Callable[[Any, np.random.Generator, tuple[int, int]], list[Frame]]
Steps: TypeAlias = Iterator[Step]

_LONGEST_PASSES = 1 << 14
USUAL_WIDTH, USUAL_HEIGHT = 13, 5


class SequenceBuilder:
    """Keeps track of the settings while a case is written, so as to know what must come out."""

    def __init__(self, core: VideoCore, model: Model, stimulus: Stimulus, rng: np.random.Generator):
        self.core, self.rng, self._model, self._stimulus = core, rng, model, stimulus
        self.parameters: Any = core.parameters
        self.settings = {each.name: each for each in core.settings}
        self._rows, self._columns = core.parameters.SIDES
        self._tuning = [name for name in self.settings if name not in core.parameters.SIDES]
        self.height, self.width = core.parameters.frame
        self.widest_frame_cycles = self.frames = 0
        self._past: list[Frame] = []
        self._place: object = None

    def store(self, page: int | None = None) -> Steps:
        """Give the core its memory, at `page` or else where it is after reset."""
        if self.core.bus:
            page = self.core.parameters.as_dict()["memory_page"] if page is None else page
            yield Load(page * PAGE_BYTES, _noise(self.core.store_bytes), writable=True)

    def enable(self, enabled: bool = True) -> Steps:
        """Let the core take frames, or stop it, if it has a register for that."""
        for name in self.core.enabling:
            yield Write(self.core.registers[name].offset, int(enabled))

    def forget(self) -> None:
        """Follow a reset."""
        self.parameters, self._past = self.core.parameters, []
        self.height, self.width = self.core.parameters.frame

    def set(self, **values: Any) -> Steps:
        """Write those of `values` that are not constants."""
        values = {
            name: each for name, each in values.items() if len(self.settings[name].values) > 1
        }
        self.height = values.get(self._rows, self.height)
        self.width = values.get(self._columns, self.width)
        self.parameters = self.parameters.with_settings(
            {name: each for name, each in values.items() if name in self._tuning}
        )
        if "memory_page" in values:
            yield from self.store(values["memory_page"])
        for name, each in values.items():
            writes = self.core.registers[name].writes(np.ravel(each))
            yield from (Write(*write) for write in writes)

    def resize(self, height: int = USUAL_HEIGHT, width: int | None = None) -> Steps:
        """Come as near to a size as the core allows. The usual width just runs at full rate."""
        lanes = self.core.rate.pixels_per_beat
        width = width or max(USUAL_WIDTH, 3 * lanes + 1, self.core.rate.full_rate_width)
        heights, widths = (self.settings[name].values for name in (self._rows, self._columns))
        width = min(max(width + max(widths[0] - LEAST_WIDTH, 0), widths[0]), widths[-1])
        height = min(height + heights[0] - 1, heights[-1])
        while height > heights[0] and self.core.passes(height, width) > _LONGEST_PASSES:
            height -= 1
        yield from self.set(**{self._rows: height, self._columns: width})
        self.widest_frame_cycles = max(
            self.widest_frame_cycles, self.frame_cycles + self.drain_cycles
        )

    def tune(
        self, choose: Callable[[range], int], *, arrays: bool = True, singles: bool = True
    ) -> Steps:
        for name in self._tuning:
            setting = self.settings[name]
            if isinstance(setting.reset, tuple) and arrays:
                yield from self.set(**{name: [choose(setting.values) for _ in setting.reset]})
            elif isinstance(setting.reset, int) and singles:
                yield from self.set(**{name: choose(setting.values)})

    def any_of(self, values: range) -> int:
        return int(self.rng.integers(values.start, values.stop))

    @property
    def resizable(self) -> bool:
        return self.core.parameters.control != "none"

    @property
    def columns(self) -> int:
        """Beats a line."""
        return beats_of(self.width, self.core.rate.pixels_per_beat)

    @property
    def line_cycles(self) -> int:
        return self.columns * self.core.rate.at(self.width)

    @property
    def frame_cycles(self) -> int:
        return self.height * self.line_cycles

    @property
    def drain_cycles(self) -> int:
        return self.core.drain_cycles(self.height, self.width)

    @property
    def blanking(self) -> int:
        """The least that the manifest allows a camera."""
        size = self.height, self.width
        return max(
            self.core.frame_blanking(*size), self.core.frame_cycles(*size) - self.frame_cycles
        )

    def scene(self) -> list[Frame]:
        return self._stimulus(self.parameters, self.rng, (self.height, self.width))

    def pattern(self, *masks: Any) -> list[Frame]:
        """Each input at its highest where its mask is set, else its lowest. Masks repeat."""
        frames: list[Any] = []
        for index, port in enumerate(self.core.inputs):
            lo, hi = np.transpose([Range.of_bits(c.bits, signed=c.signed) for c in port.channels])
            mask = np.broadcast_to(masks[index % len(masks)], (self.height, self.width))
            frames.append(np.where(mask[..., None], hi, lo))
        return frames

    def beats(self, scene: Sequence[Frame]) -> list[Beats]:
        return [to_beats(frame, port) for frame, port in zip(scene, self.core.inputs, strict=True)]

    def send(self, *scenes: Sequence[Frame]) -> Send:
        return Send(list(zip(*map(self.beats, scenes), strict=True)))

    def expect(self, *scenes: Sequence[Frame], within: int | None = None) -> Expect:
        """Scenes must be expected in the order in which they are sent."""
        self.frames += len(scenes)
        return Expect([self._model(self.parameters, self._recent(each)) for each in scenes], within)

    def _recent(self, scene: Sequence[Frame]) -> list[Frame]:
        """The scene, after the frames that the core remembers: those of its size and place."""
        place = scene[0].shape, getattr(self.parameters, "memory_page", None)
        past = self._past if place == self._place else []
        self._past = [*past, *scene][-len(scene) - self.parameters.earlier_frames :]
        self._place = place
        return self._past

    def history(self) -> list[list[Frame]]:
        """As many scenes as the core remembers, after which the next one tells."""
        return [self.scene() for _ in range(self.parameters.earlier_frames)]

    def through(self, *scenes: Sequence[Frame]) -> Steps:
        """The scenes go in back to back and come out exact, with no fault."""
        scenes = (*self.history(), *scenes)
        yield from (self.send(*scenes), self.expect(*scenes), flagged())


@cache
def _noise(size: int) -> bytes:
    return np.random.default_rng(1).bytes(size)


def flagged(*faults: str) -> Status:
    return Status(frozenset(faults), irq=bool(faults))
