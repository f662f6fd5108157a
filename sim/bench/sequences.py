"""Writes the steps of a streaming case, with what the golden model expects of them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rasterloom.gen.core import VideoCore
from rasterloom.gen.ir import Range
from rasterloom.gen.parameters import LEAST_WIDTH
from rasterloom.hdl.memory import PAGE_BYTES
from rasterloom.hdl.video import beats_of
from rasterloom.sim.beats import Beats, Frame, at_inputs, at_outputs
from rasterloom.sim.bench.registers import result_steps
from rasterloom.sim.bench.steps import (
    Expect,
    Load,
    Recover,
    Reset,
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


class Remembering(NamedTuple):
    """A model whose `step` also takes a dict, in which each frame leaves what the next needs."""

    step: Callable[[Any, Sequence[Frame], dict[str, Any]], Sequence[Frame]]

    def __call__(self, parameters: Any, frames: Sequence[Frame]) -> Sequence[Frame]:
        return self.step(parameters, frames, {})


def following(
    model: Model, parameters: Any, scene: Sequence[Frame], state: dict[str, Any]
) -> Sequence[Frame]:
    """What `model` makes of the scene after those that have left `state`, which starts empty."""
    if isinstance(model, Remembering):
        return model.step(parameters, scene, state)
    kept = len(scene) + parameters.earlier_frames
    state["frames"] = [*state.get("frames", ()), *scene][-kept:]
    return model(parameters, state["frames"])


_LONGEST_PASSES = 1 << 14
USUAL_WIDTH, USUAL_HEIGHT = 13, 5
_USUAL_SIZING, _MOST_SIZING = 9, 20  # above its least, for a register from which a size follows


class SequenceBuilder:
    """Keeps track of the settings while a case is written, so as to know what must come out."""

    def __init__(self, core: VideoCore, model: Model, stimulus: Stimulus, rng: np.random.Generator):
        self.core, self.rng, self._model, self._stimulus = core, rng, model, stimulus
        self.parameters: Any = core.parameters
        self.settings = {each.name: each for each in core.settings}
        self._rows, self._columns = sides = core.parameters.SIDES
        self._tuning = [name for name in core.circuit.settings.shape().members if name not in sides]
        self.height, self.width = core.parameters.frame
        self.widest_frame_cycles = self.frames = 0
        self._state: dict[str, Any] = {}
        self._after_reset = core
        self._place: object = None
        self._latest: Sequence[Frame] = ()

    def store(self, page: int | None = None) -> Steps:
        """Give the core its memory, at `page` or else where it is after reset."""
        if self.core.stores:
            page = self.core.parameters.as_dict()["memory_page"] if page is None else page
            yield Load(page * PAGE_BYTES, _noise(self.core.store_bytes), writable=True)

    def enable(self, enabled: bool = True) -> Steps:
        """Let the core take frames, or stop it, if it has a register for that."""
        for name in self.core.enabling:
            yield Write(self.core.registers[name].offset, int(enabled))

    def forget(self) -> None:
        """Follow a reset."""
        self.core, self.parameters, self._state = self._after_reset, self.core.parameters, {}
        self.height, self.width = self.core.parameters.frame

    def set(self, **values: Any) -> Steps:
        """Write those of `values` that are not constants."""
        values = {
            name: each for name, each in values.items() if len(self.settings[name].values) > 1
        }
        self.height = values.get(self._rows, self.height)
        self.width = values.get(self._columns, self.width)
        self.core = self.core.with_registers(values)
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
        for number, name in enumerate(self.core.sizing):
            if (
                self.parameters.as_dict()[name]
                > (values := self.settings[name].values)[0] + _MOST_SIZING
            ):
                yield from self.set(**{name: values[_USUAL_SIZING + 2 * (number % 4)]})
        self._measure()

    def _measure(self) -> None:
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
                most = _MOST_SIZING + 1 if name in self.core.sizing else None
                yield from self.set(**{name: choose(setting.values[:most])})
        if self.widest_frame_cycles:
            self._measure()

    def any_of(self, values: range) -> int:
        return values[int(self.rng.integers(len(values)))]

    @property
    def resizable(self) -> bool:
        return self.core.parameters.control != "none"

    @property
    def columns(self) -> int:
        """Beats a line."""
        return beats_of(self.width, self.core.rate.pixels_per_beat)

    @property
    def line_cycles(self) -> int:
        return self.columns * self.pace

    @property
    def pace(self) -> int:
        """Cycles a beat."""
        return self.core.rate_for(self.height, self.width).at(self.width)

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
        return at_inputs(scene, self.core.edge)

    def lines(self, beats: Beats, count: float) -> int:
        """How many of a frame's `beats` have its first `count` lines; at least one."""
        return max(int(count * len(beats) / self.height), 1)

    def send(self, *scenes: Sequence[Frame]) -> Send:
        return Send(list(zip(*map(self.beats, scenes), strict=True)))

    def expect(self, *scenes: Sequence[Frame], within: int | None = None) -> Expect:
        """Scenes must be expected in the order in which they are sent."""
        self.frames += len(scenes)
        outputs, edge = self.core.outputs, self.core.edge
        return Expect([at_outputs(self._modelled(each), outputs, edge) for each in scenes], within)

    def _modelled(self, scene: Sequence[Frame]) -> Sequence[Frame]:
        """The core remembers only frames of the same size and place."""
        names = ("memory_page", *self.core.sizing)
        place = scene[0].shape, [getattr(self.parameters, name, None) for name in names]
        self._state, self._place = self._state if place == self._place else {}, place
        self._latest = following(self._model, self.parameters, scene, self._state)
        return self._latest

    def results(self) -> Steps:
        """The registers have those of the scene that was last expected."""
        for name, readable in self.core.results.items():
            frame = self._latest[self.core.outputs.index(readable.port)]
            yield from result_steps(self.core.registers[name], readable, frame)

    def history(self) -> list[list[Frame]]:
        """As many scenes as the core remembers, after which the next one tells."""
        return [self.scene() for _ in range(self.parameters.earlier_frames + self.core.history[0])]

    def recovered(self, *scenes: Sequence[Frame]) -> Steps:
        """The last of these comes out exact, unless the core never forgets what went before."""
        if self.core.history[1]:
            yield from (Recover(), Reset())
        else:
            yield Recover(self.expect(*scenes).frames[-1])

    def through(self, *scenes: Sequence[Frame]) -> Steps:
        """The scenes go in back to back and come out exact, with no fault."""
        scenes = (*self.history(), *scenes)
        yield from (self.send(*scenes), self.expect(*scenes), flagged())


@cache
def _noise(size: int) -> bytes:
    return np.random.default_rng(1).bytes(size)


def flagged(*faults: str) -> Status:
    return Status(frozenset(faults), irq=bool(faults))
