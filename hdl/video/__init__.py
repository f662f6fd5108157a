"""Video streams, inside a core and at its ports.

Inside, each beat says which edges of the frame it touches, and every frame is a whole rectangle.
So only the input edge needs to know the frame's size.
"""

from dataclasses import dataclass
from typing import Any

from amaranth.hdl import Const, Shape, Value
from amaranth.lib import data

EDGES = data.StructLayout({"left": 1, "right": 1, "top": 1, "bottom": 1})
MOST_FRAMES_INSIDE = 15


def video(pixel: Any, lanes: int = 1) -> data.StructLayout:
    """The payload of a video stream. At the right edge, the line ends in `last_lane`."""
    pixels = data.ArrayLayout(pixel, lanes)
    return data.StructLayout({"pixels": pixels, "edges": EDGES, "last_lane": range(lanes)})


def pixel_of(layout: Any) -> Any:
    return layout["pixels"].shape.elem_shape


def lanes_of(layout: Any) -> int:
    return int(layout["pixels"].shape.length)


def beats_of(pixels: int, lanes: int) -> int:
    """The beats that a line of so many pixels takes."""
    return -(-pixels // lanes)


def at_most(count: Value, limit: int) -> Value:
    """Whether an unsigned `count` is. A comparison that cannot fail would fail Verilator's lint."""
    return count <= limit if limit + 1 < 1 << len(count) else Const(1)


@dataclass(frozen=True)
class Channel:
    """One number of a pixel, and its place there. `fraction` of its bits are behind the point."""

    name: str
    offset: int
    bits: int
    signed: bool = False
    fraction: int = 0


def rgb(bits: int = 8) -> tuple[Channel, ...]:
    """Green, blue and red from the low bits, as in AMD's UG934."""
    return Channel("red", 2 * bits, bits), Channel("green", 0, bits), Channel("blue", bits, bits)


@dataclass(frozen=True)
class VideoPort:
    """An AXI4-Stream Video port. Its signals are `<prefix>_tdata` and so on.

    A beat has `lanes` pixels, the leftmost lowest. A `per_frame` port has one for each frame.
    One with a `limit` has a list of up to so many items for each frame, and then an end marker.
    An `endless` one is plain AXI4-Stream: its pixels are samples, and it has no `tuser`.

    A `plain` one has no `tuser` either, and its `tlast` ends a frame. One with `word_bits` is
    packed: up to each `tlast` it has the bytes of an array, and its `tkeep` says how many.
    """

    name: str
    prefix: str
    channels: tuple[Channel, ...]
    lanes: int = 1
    per_frame: bool = False
    endless: bool = False
    limit: int = 0
    is_table: bool = False
    plain: bool = False
    word_bits: int = 0

    @property
    def has_user(self) -> bool:
        return not (self.endless or self.plain)

    @property
    def dense(self) -> bool:
        """Whether a line starts straight after the last, wherever in a word that is."""
        return self.plain and self.word_bits > 0

    @property
    def element_bits(self) -> int:
        """Those of the narrowest of NumPy's types that holds every channel."""
        signed = any(c.signed for c in self.channels)
        most = max(c.bits + (signed and not c.signed) for c in self.channels)
        return max(1 << (most - 1).bit_length(), 8)

    @property
    def dtype(self) -> str:
        """That type. OpenCV has none of 32 bits without a sign, so one with it is preferred."""
        spare = self.element_bits == 32 and all(c.bits < 32 for c in self.channels)
        signed = spare or any(c.signed for c in self.channels)
        return f"<{'i' if signed else 'u'}{self.element_bits // 8}"

    @property
    def is_image(self) -> bool:
        return not (self.per_frame or self.limit or self.is_table)

    @property
    def pixel(self) -> data.StructLayout:
        """The channels as the circuit behind the port sees them."""
        return data.StructLayout({c.name: Shape(c.bits, c.signed) for c in self.channels})

    @property
    def pixel_bits(self) -> int:
        if self.word_bits:
            return len(self.channels) * self.element_bits
        return max(c.offset + c.bits for c in self.channels)

    @property
    def data_bits(self) -> int:
        """The width of `tdata`: whole bytes."""
        return self.word_bits or -(-self.pixel_bits * self.lanes // 8) * 8

    def beats(self, height: int, width: int) -> int:
        """Those of a frame."""
        if not self.word_bits:
            return height * beats_of(width, self.lanes)
        packets, pixels = (1, height * width) if self.plain else (height, width)
        return packets * beats_of(pixels * self.pixel_bits, self.word_bits)

    def fields(self) -> list[tuple[int, Channel, int]]:
        """Each lane and channel, with its offset in `tdata`."""
        return [
            (lane, channel, lane * self.pixel_bits + channel.offset)
            for lane in range(self.lanes)
            for channel in self.channels
        ]
