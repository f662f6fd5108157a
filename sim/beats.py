"""Frames as the beats of an AXI4-Stream Video port.

A frame is an integer array shaped (height, width, channels), with the port's channels in order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rasterloom.hdl.dma.edge import Edge
from rasterloom.hdl.video import VideoPort, beats_of

Frame: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class Beats:
    """Row n of `data` is beat n's `tdata`, low byte first, and that of `keep` is its `tkeep`."""

    data: NDArray[np.uint8]
    user: NDArray[np.bool_]
    last: NDArray[np.bool_]
    keep: NDArray[np.bool_]  # with no columns, unless the port is packed

    @classmethod
    def of(cls, beats: Sequence[tuple[int, ...]], port: VideoPort) -> "Beats":
        """From each beat's `tdata`, `tuser`, `tlast` and, if the port is packed, `tkeep`."""
        size, kept = port.data_bits // 8, port.word_bits // 8
        data = b"".join(beat[0].to_bytes(size, "little") for beat in beats)
        user, last = (np.array([beat[mark] for beat in beats], bool) for mark in (1, 2))
        keep = np.array([[beat[3] >> n & 1 for n in range(kept)] for beat in beats], bool)
        words = np.frombuffer(data, np.uint8).reshape(-1, size)
        return cls(words, user, last, keep.reshape(len(beats), kept))

    @classmethod
    def marked(cls, data: NDArray[np.uint8], marks: NDArray[np.uint8]) -> "Beats":
        return cls(data, marks & 1 > 0, marks & 2 > 0, np.zeros((len(data), 0), bool))

    @classmethod
    def of_packets(cls, packets: NDArray[np.uint8], port: VideoPort) -> "Beats":
        """The words of a packed port, for one frame with these bytes up to each `tlast`."""
        size, (count, length) = port.word_bits // 8, packets.shape
        words = beats_of(length, size)
        data = np.pad(packets, ((0, 0), (0, -length % size))).reshape(-1, size)
        keep = np.tile(np.arange(words * size) < length, count).reshape(-1, size)
        index = np.arange(count * words)
        return cls(data, (index == 0) & port.has_user, index % words == words - 1, keep)

    @classmethod
    def of_rows(cls, rows: NDArray[np.uint8], port: VideoPort) -> "Beats":
        """The opposite of `rows`."""
        size, kept = port.data_bits // 8, port.word_bits // 8
        keep = np.unpackbits(rows[:, size:-1], 1, kept, "little") if kept else rows[:, :0]
        return cls(rows[:, :size], rows[:, -1] & 1 > 0, rows[:, -1] & 2 > 0, keep > 0)

    @property
    def rows(self) -> NDArray[np.uint8]:
        """For each beat, the bytes of its `tdata`, those of any `tkeep`, and its `marks`."""
        return np.column_stack([self.data, np.packbits(self.keep, 1, "little"), self.marks])

    @property
    def marks(self) -> NDArray[np.uint8]:
        """`tuser` in bit 0 and `tlast` in bit 1."""
        return (self.user + 2 * self.last).astype(np.uint8)

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: Any) -> "Beats":
        return Beats(*(each[index] for each in vars(self).values()))

    def __add__(self, other: "Beats") -> "Beats":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Beats(*(np.concatenate(pair) for pair in pairs))

    def words(self) -> list[int]:
        return [int.from_bytes(row.tobytes(), "little") for row in self.data]


def to_beats(frame: Frame, port: VideoPort) -> Beats:
    height, width, channels = frame.shape
    if port.word_bits:
        array = frame[..., np.argsort([c.offset for c in port.channels])].astype(port.dtype, "C")
        return Beats.of_packets(array.reshape(1 if port.plain else height, -1).view(np.uint8), port)
    columns = beats_of(width, port.lanes)
    padded = np.pad(frame, ((0, 0), (0, columns * port.lanes - width), (0, 0)))
    fields = padded.reshape(height * columns, port.lanes * channels).T
    data = np.zeros((port.data_bits // 8, height * columns), np.uint8)
    for (_, channel, offset), values in zip(port.fields(), fields, strict=True):
        bits = values.astype(np.int64) & (1 << channel.bits) - 1
        for byte, place in _bytes_of(offset, channel.bits):
            data[byte] |= (bits >> place if place >= 0 else bits << -place).astype(np.uint8)
    index = np.arange(height * columns)
    packet = len(index) if port.plain else columns
    marks = (index == 0) * port.has_user + 2 * (index % packet == packet - 1)
    return Beats.marked(np.ascontiguousarray(data.T), marks)


def _bytes_of(offset: int, bits: int) -> list[tuple[int, int]]:
    """The bytes that a field touches, each with the place of its low bit in the field."""
    return [(byte, 8 * byte - offset) for byte in range(offset // 8, (offset + bits + 7) // 8)]


def to_pixels(beats: Beats, port: VideoPort) -> NDArray[np.int64]:
    """The channels of each lane of each beat."""
    fields = np.zeros((port.lanes * len(port.channels), len(beats)), np.int64)
    for (_, channel, offset), values in zip(port.fields(), fields, strict=True):
        for byte, place in _bytes_of(offset, channel.bits):
            part = beats.data[:, byte].astype(np.int64)
            values |= part << place if place >= 0 else part >> -place
        values &= (1 << channel.bits) - 1
        if channel.signed:
            values -= values >> channel.bits - 1 << channel.bits
    return fields.T.reshape(len(beats), port.lanes, len(port.channels))


def to_frame(beats: Beats, port: VideoPort, height: int, width: int) -> Frame:
    """Whatever their marks say. A byte that is not kept counts as 0."""
    if not port.word_bits:
        return to_pixels(beats, port).reshape(height, -1, len(port.channels))[:, :width]
    count, size = 1 if port.plain else height, port.pixel_bits // 8
    packets = (beats.data * beats.keep).reshape(count, -1)[:, : height * width * size // count]
    pixels = Beats.marked(packets.reshape(-1, size), np.zeros(height * width, np.uint8))
    return to_pixels(pixels, port).reshape(height, width, -1)


def at_inputs(scene: Sequence[Frame], edge: Edge) -> list[Beats]:
    """A frame for each of a circuit's inputs, as it enters the core."""
    frames = [np.hstack(scene)] if edge.views > 1 else scene
    return [to_beats(frame, port) for frame, port in zip(frames, edge.inputs, strict=True)]


def at_outputs(frames: Sequence[Frame], ports: Sequence[VideoPort], edge: Edge) -> list[Frame]:
    """Those of a circuit's output `ports`, with the channels that leave the core."""
    kept = ({c.name for c in port.channels} for port in edge.outputs)
    return [
        frame[..., [c.name in names for c in port.channels]]
        for frame, port, names in zip(frames, ports, kept, strict=True)
    ]
