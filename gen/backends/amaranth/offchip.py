"""Lays out what the stages of one video core keep in off-chip memory, and sizes its port."""

from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple

from amaranth.lib import data

from rasterloom.gen.edge_parameters import NARROWEST_BUS, WIDEST_BUS
from rasterloom.gen.errors import InputError
from rasterloom.gen.ir.frames import Stage
from rasterloom.gen.options import require_power_of_two
from rasterloom.hdl.memory import FrameStore, MemoryBus, Plane
from rasterloom.hdl.memory.banks import FrameQueue
from rasterloom.hdl.memory.bus import ID_BITS
from rasterloom.hdl.memory.frames import element_of
from rasterloom.hdl.memory.pyramid import Levels, Pyramid
from rasterloom.hdl.stream.chain import Chain
from rasterloom.hdl.stream.latency import Latency, Rate
from rasterloom.hdl.video import beats_of


class Need(NamedTuple):
    """The pyramid of a `stage`, or else the pixel that waits `aside` for it.

    Its frames have been halved `level` times. In a network, any block may stand for the stage, and
    its frames may have `lanes` and a `size` of their own.
    """

    stage: Any
    level: int
    aside: Any = None
    lanes: int = 0
    size: tuple[int, int] | None = None

    @property
    def pixels(self) -> list[Any]:
        """Each is a plane that is read. The first also arrives."""
        passes = None if self.aside else self.stage.passes
        return [self.stage.pixel, passes.state] if passes else [self.aside]


class OffChip:
    """Places `needs` one after another, from the beat `first`, for one circuit.

    `port` has the parameters of the memory port, and the frame's size.

    Attributes:
        stores: the blocks that have been built.
        bytes: from the start of the core's store to the end of the last need.
    """

    def __init__(self, needs: Sequence[Need], port: Any, lanes: int, first: int = 0) -> None:
        require_power_of_two("unroll", lanes)
        if sum(1 if each.aside else 3 for each in needs) > 1 << ID_BITS:
            raise InputError(
                f"this core has over {1 << ID_BITS} streams to memory; store fewer images"
            )
        bits = [[(n.lanes or lanes) * element_of(e).storage for e in n.pixels] for n in needs]
        self._read_bits = sum(map(sum, bits))
        self.bus = MemoryBus(
            data_bits=_width(port.axi_width, bits, [each.level for each in needs]),
            address_bits=port.address_bits,
            max_burst=port.max_burst,
        )
        self.stores: list[FrameStore] = []
        self._pyramids: list[tuple[Pyramid, int]] = []
        self._places: dict[tuple[Stage, bool], tuple[Any, int, int]] = {}
        for need in needs:
            height, width = (beats_of(side, 1 << need.level) for side in need.size or port.frame)
            images, *state = (
                Plane(
                    bus=self.bus, pixel=each, lanes=need.lanes or lanes, width=width, height=height
                )
                for each in need.pixels
            )
            passes = need.stage.passes if state else None
            levels = Levels(images, state[0], len(passes.times)) if passes else None
            self._places[need.stage, bool(passes)] = levels or images, first, need.level
            first += levels.beats if levels else 2 * images.beats()
        self.bytes = first * self.bus.beat_bytes

    def pyramid(self, stage: Stage, engine: Chain, settings: data.StructLayout) -> Pyramid:
        assert stage.passes is not None
        levels, offset, level = self._places[stage, True]
        block = Pyramid(engine, stage.passes.times, levels, settings=settings, offset=offset)
        self.stores.append(block)
        self._pyramids.append((block, level))
        return block

    def queue(self, stage: Stage, settings: data.StructLayout) -> FrameQueue | None:
        """For what waits beside the stage, if that is a whole frame."""
        if not (place := self._places.get((stage, False))):
            return None
        self.stores.append(block := FrameQueue(place[0], settings=settings, offset=place[1]))
        return block

    def plane(self, block: Any) -> tuple[Plane, int]:
        """That of a network's block, which has room for two frames, and its offset."""
        return self._places[block, False][:2]

    def facts(self, rate: Rate) -> dict[str, Any]:
        """Those of the `VideoCore` whose circuit has this `rate`."""
        sharing = ceil(self._read_bits / self.bus.data_bits)

        def passes(height: int, width: int) -> int:
            # A last pass goes no faster than the stream that it feeds, nor than all reads at once.
            beats = height * beats_of(width, rate.pixels_per_beat)
            least = max(rate.cycles(Latency(rows=height), width), sharing * beats)
            return sum(
                block.cycles(*(beats_of(n, 1 << level) for n in (height, width)), last=least)
                for block, level in self._pyramids
            )

        return {
            "bus": self.bus,
            "stores": tuple(self.stores),
            "store_bytes": self.bytes,
            "passes": passes,
            "buffered": bool(self._pyramids),
        }


def _width(given: int | None, bits: Sequence[Sequence[int]], levels: Sequence[int]) -> int:
    """Of the port: enough for all reads at once. It must hold a beat, and keep up with a camera."""
    arriving = sum(ceil(own[0] / 4**level) for own, level in zip(bits, levels, strict=True))
    least = _power_of_two(max(arriving, *map(max, bits)))
    if least > WIDEST_BUS:
        raise InputError(
            f"the memory port would need {least:,} bits, and {WIDEST_BUS:,} is the limit; "
            "store fewer or narrower numbers, or use less --unroll"
        )
    if given and given < least:
        raise InputError(f"--axi-width {given} splits a beat; use {least} or more")
    return given or min(_power_of_two(max(sum(map(sum, bits)), NARROWEST_BUS)), WIDEST_BUS)


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()
