"""Video streams, inside a core and at its ports.

Inside, each beat says which edges of the frame its pixel touches, and every frame is a whole
rectangle. So only the input edge needs to know the frame's size.
"""

from dataclasses import dataclass
from typing import Any

from amaranth.hdl import Shape
from amaranth.lib import data

EDGES = data.StructLayout({"left": 1, "right": 1, "top": 1, "bottom": 1})


def video(pixel: Any) -> data.StructLayout:
    """The payload of a video stream."""
    return data.StructLayout({"pixel": pixel, "edges": EDGES})


@dataclass(frozen=True)
class Channel:
    """One number of a pixel, and its place in `tdata`."""

    name: str
    offset: int
    bits: int
    signed: bool = False


GREY = (Channel("grey", 0, 8),)
RGB = (Channel("red", 16, 8), Channel("green", 0, 8), Channel("blue", 8, 8))  # as in AMD's UG934


@dataclass(frozen=True)
class VideoPort:
    """An AXI4-Stream Video port. Its signals are `<prefix>_tdata` and so on."""

    name: str
    prefix: str
    channels: tuple[Channel, ...]

    @property
    def pixel(self) -> data.StructLayout:
        """The channels as the circuit behind the port sees them."""
        return data.StructLayout({c.name: Shape(c.bits, c.signed) for c in self.channels})

    @property
    def data_bits(self) -> int:
        """The width of `tdata`: whole bytes."""
        return -(-max(c.offset + c.bits for c in self.channels) // 8) * 8
