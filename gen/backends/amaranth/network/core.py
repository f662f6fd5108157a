"""A video core whose circuit is a `Network`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from rasterloom.gen.backends.amaranth.network.timing import Timing
from rasterloom.gen.core import VideoCore
from rasterloom.gen.passes.geometry import Pair
from rasterloom.hdl.stream.latency import Latency, Rate
from rasterloom.hdl.video.framing import Framer


@dataclass(frozen=True, kw_only=True)
class NetworkCore(VideoCore):
    """Its times and its outputs' sizes may follow from registers, whose `values` are known by name.

    Attributes:
        timing: for such values, and a size of the inputs.
        sizes: those of the outputs, likewise.
    """

    values: Mapping[str, int]
    timing: Callable[[Mapping[str, int], Pair], Timing]
    sizes: Callable[[Mapping[str, int], Pair], list[Pair]]
    _known: dict[Pair, Timing] = field(default_factory=dict, init=False)

    def with_registers(self, raw: Mapping[str, Any]) -> Self:
        values = dict(self.values)
        for name, value in raw.items():
            own = enumerate(value) if isinstance(value, Sequence) else ()
            values |= {f"settings.{name}.{n}": e for n, e in own} or {f"settings.{name}": value}
        return replace(self, values=values)

    def _at(self, height: int, width: int) -> Timing:
        if (height, width) not in self._known:
            self._known[height, width] = self.timing(self.values, (height, width))
        return self._known[height, width]

    def sizes_out(self, height: int, width: int) -> list[Pair]:
        return self.sizes(self.values, (height, width))

    def rate_for(self, height: int, width: int) -> Rate:
        pace = self._at(height, width).pace
        lanes = self.inputs[0].lanes
        return Rate(pixels_per_beat=lanes, cycles_per_beat=pace, narrow_cycles_per_beat=pace)

    @property
    def rate(self) -> Rate:
        return self.rate_for(*self.parameters.frame)

    @property
    def latency(self) -> Latency:
        return Framer.latency + Latency(cycles=self._at(*self.parameters.frame).drain)

    @property
    def loading_cycles(self) -> int:
        return super().loading_cycles + int(self.circuit.settling_cycles)

    @property
    def starting_cycles(self) -> int:
        return super().starting_cycles + self._at(*self.parameters.frame).clearing

    def wait_cycles(self, height: int, width: int) -> int:
        return Framer.latency.cycles + self._at(height, width).drain + self.passes(height, width)

    def frame_cycles(self, height: int, width: int) -> int:
        return max(super().frame_cycles(height, width), self.period(height, width))

    def period(self, height: int, width: int) -> int:
        streaming = self._at(height, width).period + Framer.RESTART_CYCLES
        return max(streaming, self.passes(height, width))
