"""Between users' arrays and the integers on a port."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np

from rasterloom.gen.backends.numpy.numbers import Array
from rasterloom.gen.errors import InputError
from rasterloom.gen.ir import Range
from rasterloom.gen.lang.types import Type
from rasterloom.hdl.video import VideoPort


def require_real(image: Array, name: str) -> None:
    """Refuse an array of anything but NumPy's real numbers, or Python's."""
    kind = image.dtype.kind
    if kind not in "biuf" and not all(isinstance(each, Rational | float) for each in image.flat):
        raise InputError(f"{name} holds {image.dtype} values; give integers or floats")


def natural_format(images: Sequence[Array]) -> dict[str, Any]:
    """The `bits` and `color` that suit `images`."""
    deep = any(each.dtype == np.uint16 or each.max() > np.iinfo(np.uint8).max for each in images)
    colour = all(each.shape[2:] == (3,) for each in images)
    return {"bits": 16 if deep else 8, "color": "rgb" if colour else "grey"}


def to_frame(image: Array, port: VideoPort, name: str, *, raw: bool = False) -> Array:
    """The underlying integers of an image shaped (height, width, channels). Nothing is rescaled.

    The image holds values or, if `raw`, those integers already.
    """
    channel = port.channels[0]
    if image.shape[2] != len(port.channels):
        raise InputError(
            f"{name} has {image.shape[2]} channels; the core takes {len(port.channels)}"
        )
    if image.dtype.kind == "f" and not np.isfinite(image).all():
        raise InputError(f"{name} holds NaN or infinity; replace them with numbers")
    fraction = 0 if raw else channel.fraction
    lo, hi = Range.of_bits(channel.bits, signed=channel.signed)
    least, most = (_exact(each) * (1 << fraction) for each in (image.min(), image.max()))
    if least < lo or most > hi:
        is_port_data = fraction and image.dtype.kind in "iu"
        raise InputError(
            f"{name} holds values from {image.min()} to {image.max()}, beyond the core's "
            f"{channel.bits}-bit input; rescale it, or use a wider input"
            + ", or give --raw-inputs if it holds a port's integers"
            * bool(is_port_data)
        )
    integers = scaled_up(image, fraction)
    if image.dtype.kind in "fO" and (integers % 1).any():
        raise InputError(f"{name} holds fractions that the core's input cannot; round them first")
    if integers.dtype in (np.uint8, np.uint16):
        return integers
    return integers.astype(np.int32 if channel.bits < 32 else np.int64)


def _exact(number: Any) -> Fraction:
    return Fraction(*np.asarray(number).item().as_integer_ratio())


def scaled_up(values: Array, fraction: int) -> Array:
    """Exactly `values` * 2 ** `fraction`, which must fit 64 bits if they are NumPy's integers."""
    if not fraction:
        return values
    if values.dtype.kind == "f":
        return np.ldexp(values, fraction, dtype=np.promote_types(values.dtype, float))
    return values * (1 << fraction) if values.dtype == object else values.astype(int) << fraction


def to_integers(frame: Array, port: VideoPort, shape: tuple[int, ...]) -> Array:
    """A frame with pixels of `shape`, in the least of NumPy's types that holds the port's."""
    signed = any(each.signed for each in port.channels)
    bits = max(each.bits + (signed and not each.signed) for each in port.channels)
    kinds = (np.int8, np.int16) if signed else (np.uint8, np.uint16)
    kind = next((each for each in kinds if np.iinfo(each).bits >= bits), np.int64)
    frame = frame[:, :-1] if port.limit else frame
    return frame.astype(kind, copy=False).reshape((*sides_of(port, frame.shape[:2]), *shape))


def sides_of(port: VideoPort, size: tuple[int, ...]) -> tuple[int, ...]:
    """The first axes of an array, for frames of this size. A list or a one-row table has one."""
    is_row = port.limit or (port.is_table and size[0] == 1)
    return () if port.per_frame else size[1:] if is_row else size


def as_list(items: Array, limit: int) -> Array:
    """The frame of a list's port for these rows of integers, with the end marker."""
    marker = np.zeros((1, items.shape[1]), items.dtype)
    marker[0, 0] = len(items) > limit
    return np.vstack([items[:limit], marker])[None]


def to_values(frame: Array, port: VideoPort, shape: tuple[int, ...]) -> Array:
    """The same, but as floats if there are bits behind the point.

    They are `Fraction`s if floats would round any of them.
    """
    fractions = np.reshape([each.fraction for each in port.channels], shape)
    integers = to_integers(frame, port, shape)
    if not fractions.any():
        return integers
    floats: Array = np.ldexp(integers.astype(float), -fractions)
    if (np.ldexp(floats, fractions).astype(np.int64) == integers).all():
        return floats
    exact = np.frompyfunc(lambda raw, places: Fraction(raw, 1 << places), 2, 1)
    return np.asarray(exact(integers, fractions), object)


def integers_of(values: Array, kind: Type, name: str, *, raw: bool = False) -> Array:
    """The words of a buffer that holds `values` or, if `raw`, their underlying integers."""
    require_real(values, name)
    port = VideoPort("", "", kind.channels[:1])
    integers = to_frame(values.reshape(1, -1, 1), port, name, raw=raw)
    return words_of(integers.reshape(values.shape), kind)


def values_of(words: Array, kind: Type) -> Array:
    """The inverse of `integers_of`."""
    integers = channels_of(words, kind)
    found = to_values(integers.reshape(1, -1, 1), VideoPort("", "", kind.channels[:1]), ())
    return found.reshape(integers.shape)


def words_of(integers: Array, kind: Type) -> Array:
    """With the channels of each element, which are the last axes, in one word."""
    if not kind.shape:
        return integers
    fields = integers.reshape(*integers.shape[: -len(kind.shape)], -1) & (1 << kind.bits) - 1
    return np.asarray((fields.astype(np.uint64) << _places(kind)).sum(-1))


def channels_of(words: Array, kind: Type) -> Array:
    """The inverse of `words_of`."""
    if not kind.shape:
        return words
    fields = (words.astype(np.uint64)[..., None] >> _places(kind)).astype(np.int64)
    integers: Array = (fields - kind.range.lo & (1 << kind.bits) - 1) + kind.range.lo
    return integers.reshape(*words.shape, *kind.shape)


def _places(kind: Type) -> Array:
    return np.arange(len(kind.channels), dtype=np.uint64) * np.uint64(kind.bits)


def as_decimal(value: Any) -> str:
    """All the digits of an integer, or of a float or `Fraction` that has bits behind the point."""
    numerator, denominator = value.as_integer_ratio()
    places = denominator.bit_length() - 1
    sign, digits, _ = Decimal(numerator * 5**places).as_tuple()
    return f"{Decimal((sign, digits, -places)):f}"
