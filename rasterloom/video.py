"""What every command does with a core between video streams."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rasterloom.entry import Device, Entry, Forecast, MismatchError
from rasterloom.gen.core import VideoCore
from rasterloom.gen.errors import ToolError
from rasterloom.gen.job.timing import Memory
from rasterloom.gen.parameters import Parameters
from rasterloom.gen.progress import announce
from rasterloom.hdl.latency import Latency
from rasterloom.sim import runner
from rasterloom.sim.beats import Frame, first_difference, to_frame
from rasterloom.sim.bench.cases import Model, Scenery, cases
from rasterloom.sim.bench.script import Case


@dataclass(frozen=True, kw_only=True)
class VideoEntry(Entry):
    """Its `host` gets a `VideoDevice`.

    Attributes:
        telling_width: that of a frame which brings all of the circuit into play.
        inline: what the core makes of images inside a kernel, given its parameters.
    """

    model: Model
    scenery: Scenery
    telling_width: Callable[[Any], int]
    inline: Callable[[Any, Sequence[Any]], Any]

    def device(self, chosen: Mapping[str, Any], *, rtl: bool) -> "VideoDevice":
        return VideoDevice(self, chosen, rtl=rtl)

    def bench_size(self, parameters: Parameters) -> dict[str, int]:
        telling = self.telling_width(parameters)
        return {"width": max(telling, 16), "height": min(max(telling, 8), 48)}

    def cases(self, core: VideoCore, *, seed: int) -> list[Case]:
        telling = self.telling_width(core.parameters)
        return cases(core, self.model, self.scenery, seed=seed, telling_width=telling)

    def forecast(self, core: VideoCore, memory: Memory) -> Forecast:
        cycles = core.rate.cycles(Latency(rows=core.parameters.height), core.parameters.width)
        return Forecast(cycles, cycles)

    def simulated_cycles(self, core: VideoCore, verilog: str, memory: Memory) -> int:
        """From the end of one frame to the end of the next, with a third pressing behind."""
        frames = self._largest(core.parameters)
        ends = runner.stream(core, verilog, frames, registers={}, repeats=3).frame_ends
        if len(ends) < 3:
            raise ToolError(
                f"the Verilog hung in frame {len(ends) + 1}; `rasterloom sim` may show why"
            )
        return ends[1] - ends[0]

    def workload(self, parameters: Parameters) -> Callable[[], object]:
        return partial(self.model, parameters, self._largest(parameters))

    def _largest(self, parameters: Parameters) -> list[Frame]:
        size = (parameters.height, parameters.width)
        return self.scenery(parameters, np.random.default_rng(1), size)


class VideoDevice(Device):
    def __init__(self, entry: VideoEntry, chosen: Mapping[str, Any], *, rtl: bool) -> None:
        super().__init__(entry.parameters, chosen, rtl=rtl)
        self._entry = entry

    def process(self, frames: Sequence[Frame]) -> Sequence[Frame]:
        """What comes out of each output, for one frame on each input."""
        if not self._rtl:
            return self._model(frames)
        core = self._entry.generate(self._generated())
        verilog = self._entry.verilog(core).text
        streamed = runner.stream(core, verilog, frames, registers=self._retuned(core))
        self._count(streamed.cycles, streamed.seconds)

        outputs = list(zip(streamed.beats, self._model(frames), core.outputs, strict=True))
        for beats, expected, port in outputs:
            if wrong := first_difference(beats, expected, port):
                raise MismatchError(f"{port.name}: {wrong}" if len(outputs) > 1 else wrong)
        return [to_frame(beats, port, *expected.shape[:2]) for beats, expected, port in outputs]

    def _model(self, frames: Sequence[Frame]) -> Sequence[Frame]:
        announce("Running the golden model")
        return self._entry.model(self.parameters, frames)
