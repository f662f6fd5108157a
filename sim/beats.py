"""Frames as the beats of an AXI4-Stream Video port, and the check of one against the other.

A frame is an integer array shaped (height, width, channels), with the port's channels in order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rasterloom.hdl.video import VideoPort

Frame: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class Beats:
    """Row n of `data` is beat n's `tdata`, low byte first."""

    data: NDArray[np.uint8]
    user: NDArray[np.bool_]
    last: NDArray[np.bool_]

    @classmethod
    def of(cls, beats: Sequence[tuple[int, int, int]], port: VideoPort) -> "Beats":
        """From each beat's `tdata`, `tuser` and `tlast`."""
        size = port.data_bits // 8
        data = b"".join(word.to_bytes(size, "little") for word, _, _ in beats)
        user, last = (np.array([beat[mark] for beat in beats], bool) for mark in (1, 2))
        return cls(np.frombuffer(data, np.uint8).reshape(-1, size), user, last)

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: Any) -> "Beats":
        return Beats(self.data[index], self.user[index], self.last[index])

    def __add__(self, other: "Beats") -> "Beats":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Beats(*(np.concatenate(pair) for pair in pairs))

    def words(self) -> list[int]:
        return [int.from_bytes(row.tobytes(), "little") for row in self.data]


def to_beats(frame: Frame, port: VideoPort) -> Beats:
    height, width, _ = frame.shape
    bits = np.zeros((height * width, port.data_bits), np.uint8)
    for channel, values in zip(port.channels, frame.reshape(height * width, -1).T, strict=True):
        for bit in range(channel.bits):
            bits[:, channel.offset + bit] = values >> bit & 1
    index = np.arange(height * width)
    return Beats(
        np.packbits(bits, axis=1, bitorder="little"), index == 0, index % width == width - 1
    )


def to_pixels(beats: Beats, port: VideoPort) -> NDArray[np.int64]:
    """The channels of each beat."""
    bits = np.unpackbits(beats.data, axis=1, bitorder="little")
    pixels = np.zeros((len(port.channels), len(beats)), np.int64)
    for channel, values in zip(port.channels, pixels, strict=True):
        for bit in range(channel.bits):
            weight = -(1 << bit) if channel.signed and bit == channel.bits - 1 else 1 << bit
            values += bits[:, channel.offset + bit] * np.int64(weight)
    return pixels.T


def first_difference(got: Beats, expected: Frame, port: VideoPort) -> str | None:
    """Where and how `got` first departs from the frame, or None if it is exactly that."""
    wanted, width = to_beats(expected, port), expected.shape[1]
    size = min(len(got), len(wanted))
    a, b = got[:size], wanted[:size]
    wrong = np.flatnonzero((a.data != b.data).any(axis=1) | (a.user != b.user) | (a.last != b.last))
    if not len(wrong):
        return None if len(got) == len(wanted) else f"{len(got)} pixels came, not {len(wanted)}"

    def described(beat: Beats) -> dict[str, int]:
        channels = zip(port.channels, to_pixels(beat, port)[0], strict=True)
        marks = {"tuser": int(beat.user[0]), "tlast": int(beat.last[0])}
        return {**{c.name: int(value) for c, value in channels}, **marks, "tdata": beat.words()[0]}

    found, model = (described(each[wrong[:1]]) for each in (a, b))
    key = next(key for key in model if found[key] != model[key])
    y, x = divmod(int(wrong[0]), width)
    return (
        f"first wrong pixel at x={x}, y={y}: {key} is {found[key]}, expected {model[key]} "
        f"({len(wrong)} of {len(wanted)} pixels differ)"
    )
