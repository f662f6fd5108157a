"""Colour spaces, for 8-bit channels. A colour pixel is red, green and blue."""

from typing import Any

import numpy as np

from rasterloom.gen.lang import (
    Int,
    Pixels,
    coordinates,
    correlate,
    divide,
    fixed,
    offset,
    record,
    saturate,
    stack,
    type_of,
    u8,
    where,
)
from rasterloom.gen.vision.checks import require_grey, require_one_of

_BITS = 12  # behind the point, of a matrix
_LUMA = np.array([0.299, 0.587, 0.114])  # ITU-R BT.601
_YCRCB = np.array([_LUMA, (np.eye(3)[0] - _LUMA) / 1.402, (np.eye(3)[2] - _LUMA) / 1.772])
_CHROMA_ZERO = np.array([0, 128, 128])
_STUDIO = (
    np.array([219, 224, 224])[:, None] / 255
)  # Video's Y is 16 to 235, and its U and V 16 to 240.


def split(image: Pixels) -> tuple[Pixels, ...]:
    return (*image,)


def merge(*channels: Any) -> Pixels:
    return stack(channels)


def rgb_to_gray(image: Pixels) -> Pixels:
    return saturate(fixed(_LUMA, _BITS) @ image, type_of(image))


def rgb_to_ycrcb(image: Pixels) -> Pixels:
    """With the full range, as in JPEG."""
    return saturate(fixed(_YCRCB, _BITS) @ image + _CHROMA_ZERO, u8)


def ycrcb_to_rgb(image: Pixels) -> Pixels:
    return saturate(fixed(np.linalg.inv(_YCRCB), _BITS) @ (image - _CHROMA_ZERO), u8)


def rgb_to_yuv422(image: Pixels) -> Pixels:
    """Video's YUYV: each pixel has its `luma`, and as `chroma` its pair's U, or else its V."""
    luma, v, u = fixed(_YCRCB * _STUDIO, _BITS) @ image
    v, u = v.round(2), u.round(2)
    is_second = coordinates(image)[1] & 1
    pairs = v + offset(v, 0, -1, border="replicate"), u + offset(u, 0, 1, border="replicate")
    chroma = where(is_second, *pairs) / 2 + 128
    return record(luma=saturate(luma + 16, u8), chroma=saturate(chroma, u8))


def rgb_to_hsv(image: Pixels) -> Pixels:
    """The hue is in steps of two degrees, from 0 to 179."""
    (red, green, blue), value = image, image.max()
    chroma = value - image.min()
    sector = where(value == green, blue - red + 2 * chroma, red - green + 4 * chroma)
    sector = where(value == red, green - blue, sector)
    hue = divide(60 * sector + chroma, 2 * chroma, to=Int(9))
    saturation = divide(510 * chroma + value, 2 * value, to=u8)
    return saturate(stack([where(hue < 0, hue + 180, hue), saturation, value]), u8)


# Malvar, He and Cutler's filters, in sixteenths: green at red or blue; a colour that lies to the
# left and right; and the one that lies on the diagonals. Each is a quarter, mirrored both ways.
_GREEN, _BESIDE, _DIAGONAL = (
    np.pad(quarter, (0, 2), "reflect")
    for quarter in (
        [[0, 0, -2], [0, 0, 4], [-2, 4, 8]],
        [[0, 0, 1], [0, -2, 0], [-2, 8, 10]],
        [[0, 0, -3], [0, 4, 0], [-3, 0, 12]],
    )
)


def bayer_sites(raw: Pixels, pattern: str) -> tuple[Pixels, Pixels]:
    """Whether a pixel's row has the red ones, and whether its column has.

    The `pattern` names the first two pixels of the first two rows, as "rggb" does.
    """
    require_grey(raw)
    require_one_of(("rggb", "grbg", "gbrg", "bggr"), pattern, "pattern")
    y, x = coordinates(raw)
    row, column = divmod(pattern.index("r"), 2)
    return y & 1 == row, x & 1 == column


def demosaic(raw: Pixels, pattern: str = "rggb") -> Pixels:
    """Linear interpolation that each colour's gradient corrects. A mirror keeps the pattern."""
    green, beside, upright, diagonal = (
        correlate(raw, weights, border="mirror") / 16
        for weights in (_GREEN, _BESIDE, _BESIDE.T, _DIAGONAL)
    )
    red_row, red_column = bayer_sites(raw, pattern)
    in_red_row = where(red_column, stack([raw, green, diagonal]), stack([beside, raw, upright]))
    in_blue_row = where(red_column, stack([upright, raw, beside]), stack([diagonal, green, raw]))
    return saturate(where(red_row, in_red_row, in_blue_row), type_of(raw))
