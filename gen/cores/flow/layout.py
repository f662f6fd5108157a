"""What `flow` keeps in memory, and where.

    earlier frames | pairs: level 0 twice, level 1, ... | flow: level 0, level 1, ...

One pair of level 0 arrives while the other is worked on.
"""

from collections.abc import Mapping
from itertools import accumulate

from amaranth.hdl import signed
from amaranth.lib import data

from rasterloom.hdl.memory import MemoryBus, Plane

PIXEL_BITS = 8


class Layout:
    """Places are in beats. Those of the pyramid's planes count from `pyramid_at`."""

    def __init__(
        self,
        bus: MemoryBus,
        size: Mapping[str, int],
        *,
        earlier_frames: int,
        levels: int,
        flow_bits: int,
    ) -> None:
        def plane(**channels: object) -> Plane:
            return Plane(bus=bus, pixel=data.StructLayout(channels), **size)

        self.frame = plane(value=PIXEL_BITS)
        self.pair = plane(first=PIXEL_BITS, second=PIXEL_BITS)
        self.flow = plane(u=signed(flow_bits), v=signed(flow_bits))
        self.pyramid_at = earlier_frames * self.frame.beats()
        sizes = [each.beats(level) for each in (self.pair, self.flow) for level in range(levels)]
        *places, end = accumulate(sizes, initial=self.pair.beats() if levels else 0)
        self.pairs_at, self.flows_at = places[:levels], places[levels:]
        self.bytes = (self.pyramid_at + end) * bus.beat_bytes
