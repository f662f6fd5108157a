"""Where a design with two cameras keeps its frames, and how the host fetches a set of them."""

from typing import NamedTuple, Self, TypeAlias

import numpy as np

from rasterloom.boards.link import Link
from rasterloom.boards.screen import shade_bits
from rasterloom.gen.core import VideoCore
from rasterloom.gen.errors import InputError, ToolError
from rasterloom.hdl.live.slots import Slots
from rasterloom.hdl.memory import PAGE_BYTES, MemoryBus, Plane
from rasterloom.hdl.video import VideoPort

BUS = MemoryBus(data_bits=32, address_bits=28, max_burst=64)
Place: TypeAlias = tuple[Plane, int]  # with its first beat

_PATIENCE = 5.0  # seconds of the line's time, which is two frames of the slowest camera and more


class Frames(NamedTuple):
    """At the top of memory. The `snapshot` has each input, and then the output that is shown."""

    cameras: list[Place]
    monitor: Place
    snapshot: list[Place]

    @classmethod
    def of(cls, core: VideoCore, shown: VideoPort, capacity: int) -> Self:
        p = core.parameters
        [(port, size)] = (
            e
            for e in zip(core.outputs, core.sizes_out(*p.frame), strict=True)
            if e[0].name == shown.name
        )
        if port.data_bits > BUS.data_bits:
            raise InputError(
                f"a pixel of {port.name} may have {BUS.data_bits} bits here; narrow it"
            )
        end = min(capacity, 1 << BUS.address_bits) // BUS.beat_bytes

        def placed(pixel: object, size: tuple[int, int], count: int = 1) -> Place:
            nonlocal end
            plane = Plane(bus=BUS, pixel=pixel, lanes=1, height=size[0], width=size[1])
            end -= count * plane.beats()
            return plane, end

        made = cls(
            [placed(each.pixel, p.frame, Slots.COUNT) for each in core.inputs],
            placed(shade_bits(shown), size, Slots.COUNT),
            [*(placed(each.pixel, p.frame) for each in core.inputs), placed(port.data_bits, size)],
        )
        own = getattr(p, "memory_page", 0) * PAGE_BYTES + core.store_bytes if core.bus else 0
        if own > end * BUS.beat_bytes:
            needed = own + capacity - end * BUS.beat_bytes
            raise InputError(
                f"the frames need {needed:,} bytes, and the board has {capacity:,}; lower --width "
                "and --height"
            )
        return made


def snapshot(link: Link, frames: Frames) -> list[np.ndarray]:
    """The bytes of each pixel of the next pair and its result, shaped (height, width, bytes)."""
    link.seek(0, request=True)
    if not link.until(lambda: not link.seek(0).state & 1, _PATIENCE):
        raise ToolError("no pair of frames comes from the cameras; check their wires")
    found = []
    for plane, first in frames.snapshot:
        stored = link.fetch(first * BUS.beat_bytes, plane.beats() * BUS.beat_bytes)
        pixels = np.frombuffer(stored, np.uint8).reshape(
            plane.height, -1, plane.element.storage // 8
        )
        found.append(pixels[:, : plane.width])
    return found
