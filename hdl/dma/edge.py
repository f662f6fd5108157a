"""How a circuit's pixels look from outside the core."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from math import gcd
from typing import NamedTuple

from amaranth.lib import data

from rasterloom.hdl.video import VideoPort

_AS_IN_OPENCV = ("blue", "green", "red")


@dataclass(frozen=True)
class Edge:
    """The ports outside a core. Their channels have the names of the circuit's.

    Attributes:
        views: how many of the circuit's inputs lie side by side on each port.
        in_memory: the ports are frame buffers, with a packet for each row.
    """

    inputs: tuple[VideoPort, ...]
    outputs: tuple[VideoPort, ...]
    views: int = 1
    in_memory: bool = False


def without(port: VideoPort, names: Collection[str]) -> VideoPort:
    """The channels above one that is left out move down."""
    kept = sorted((c for c in port.channels if c.name not in names), key=lambda c: c.offset)
    if len(kept) == len(port.channels):
        return port
    offsets = dict(zip(kept, accumulate((c.bits for c in kept), initial=0), strict=False))
    channels = (replace(c, offset=offsets[c]) for c in port.channels if c in offsets)
    return replace(port, channels=tuple(channels))


def packed(port: VideoPort, word_bits: int) -> VideoPort:
    """As an array of its `dtype` lies in memory, with the channels last, and blue first."""
    names = [c.name for c in sorted(port.channels, key=lambda c: c.offset)]
    if set(_AS_IN_OPENCV) <= set(names):
        colours = iter(_AS_IN_OPENCV)
        names = [next(colours) if name in _AS_IN_OPENCV else name for name in names]
    channels = (replace(c, offset=names.index(c.name) * port.element_bits) for c in port.channels)
    return replace(port, channels=tuple(channels), lanes=1, word_bits=word_bits)


class Packing(NamedTuple):
    """Sizes in units of so many `bits`, at which pixels may start within a word.

    A `pixel` of 0 stands for a line that is whole beats, each in a word of its own.
    """

    bits: int
    word: int
    beat: int
    pixel: int

    @classmethod
    def of(cls, port: VideoPort, lanes: int, views: int = 1) -> "Packing":
        """For beats of so many `lanes`, on a `port` that has `views` side by side."""
        if port.word_bits:
            bits = gcd(port.pixel_bits, port.word_bits)
            pixel = port.pixel_bits // bits
            return cls(bits, port.word_bits // bits, lanes * pixel, pixel)
        if views > 1:
            return cls(port.pixel_bits, lanes, lanes, 1)
        return cls(lanes * port.pixel_bits, 1, 1, 0)

    @property
    def words(self) -> data.StructLayout:
        """Those that come in. A unit is `missing` if its source has not sent all of it."""
        return data.StructLayout({"data": self.word * self.bits, "missing": self.word})


def buffer_names(inputs: Sequence[VideoPort], outputs: Sequence[VideoPort]) -> list[str]:
    """What the names of each frame buffer's registers start with."""
    return [*(f"in_{port.name}" for port in inputs), *(f"out_{port.name}" for port in outputs)]
