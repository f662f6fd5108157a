"""Between users' arrays and the integers on a port."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rasterloom.gen.errors import InputError
from rasterloom.gen.kernel.arrays import Array
from rasterloom.hdl.datapath import Range
from rasterloom.hdl.video import VideoPort


def natural_format(images: Sequence[Array]) -> dict[str, Any]:
    """The `bits` and `color` that suit `images`."""
    deep = any(each.dtype == np.uint16 or each.max() > np.iinfo(np.uint8).max for each in images)
    colour = all(each.shape[2:] == (3,) for each in images)
    return {"bits": 16 if deep else 8, "color": "rgb" if colour else "grey"}


def to_frame(image: Array, port: VideoPort, name: str) -> Array:
    """The underlying integers of an image shaped (height, width, channels). Nothing is rescaled."""
    channel = port.channels[0]
    if image.shape[2] != len(port.channels):
        raise InputError(
            f"{name} has {image.shape[2]} channels; the core takes {len(port.channels)}"
        )
    raw = image * float(1 << channel.fraction) if channel.fraction else image
    if raw.dtype.kind == "f" and (raw != np.rint(raw)).any():
        raise InputError(f"{name} holds fractions that the core's input cannot; round them first")
    lo, hi = Range.of_bits(channel.bits, signed=channel.signed)
    if raw.min() < lo or raw.max() > hi:
        raise InputError(
            f"{name} holds values from {image.min()} to {image.max()}, beyond the core's "
            f"{channel.bits}-bit input; raise --bits or the input's type, or rescale it"
        )
    return raw.astype(np.int32 if channel.bits < 32 else np.int64)


def to_integers(frame: Array, port: VideoPort, shape: tuple[int, ...]) -> Array:
    """A frame with pixels of `shape`, in the least of NumPy's types that holds the port's."""
    signed = any(each.signed for each in port.channels)
    bits = max(each.bits + (signed and not each.signed) for each in port.channels)
    kinds = (np.int8, np.int16) if signed else (np.uint8, np.uint16)
    kind = next((each for each in kinds if np.iinfo(each).bits >= bits), np.int64)
    return frame.astype(kind).reshape(shape if port.per_frame else (*frame.shape[:2], *shape))


def to_values(frame: Array, port: VideoPort, shape: tuple[int, ...]) -> Array:
    """The same, but as floats if there are bits behind the point."""
    scales = [1 << each.fraction for each in port.channels]
    integers = to_integers(frame, port, shape)
    return integers / np.reshape(scales, shape) if max(scales) > 1 else integers
