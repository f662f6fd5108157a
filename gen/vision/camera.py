"""From a sensor's raw Bayer samples to a picture."""

from typing import Any

import numpy as np

from rasterloom.gen.lang import (
    Fixed,
    Pixels,
    UInt,
    divide,
    frame_sum,
    maximum,
    previous_frame,
    recur,
    saturate,
    stack,
    type_of,
    u8,
    where,
    window,
)
from rasterloom.gen.vision.arithmetic import factor, lut
from rasterloom.gen.vision.checks import require_levels
from rasterloom.gen.vision.colour import bayer_sites, demosaic

GAIN = Fixed(16, 11, signed=False)
_LINEAR = UInt(14)  # a sample after its gain, of which all ones are white
_OTHERS = np.arange(9).reshape(3, 3) != 4


def gamma_curve(gamma: float = 0, bits: int = 12) -> Any:
    """The 8-bit level for each of 2 ** `bits` steps of light. With no `gamma`, it is sRGB's."""
    light = np.linspace(0, 1, 1 << bits)
    srgb = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.rint(255 * (light ** (1 / gamma) if gamma else srgb)).astype(int)


def correct_bad_pixels(raw: Pixels, threshold: Any) -> Pixels:
    """A sample that is over `threshold` beyond all its like neighbours becomes the nearest one."""
    others = window(raw, 5, border="mirror")[::2, ::2][_OTHERS]
    least, most = others.min(), others.max()
    mended = where(raw > most + threshold, most, where(raw + threshold < least, least, raw))
    return mended.astype(type_of(raw))


def bayer_means(raw: Pixels, pattern: str, when: Any = True) -> Pixels:
    """The frame's mean red, green and blue, of the samples that count `when` that is set."""
    red_row, red_column = bayer_sites(raw, pattern)
    counts = stack([red_row & red_column, red_row != red_column, ~(red_row | red_column)]) & when
    kind = Fixed(type_of(raw).bits + 6, 6, signed=False)
    return divide(frame_sum(where(counts, raw, 0)), frame_sum(counts), to=kind)


def automatic_gains(
    means: Pixels, brightness: Any, gains: Any, white_balance: Any, speed: Any
) -> Pixels:
    """Each colour's gain. A frame moves it by the share `speed` to what `means` ask for.

    With `white_balance` that makes them equal, and else it is `gains`. Unless `brightness` is 0,
    all are then scaled so that green's mean is that.
    """
    green = where(brightness, brightness, means[1])
    wanted = where(white_balance, green, gains * green)
    wanted = divide(wanted, where(white_balance, means, means[1]), to=GAIN)
    wanted = where(wanted, wanted, gains).astype(GAIN)  # A frame may have no light at all.
    smoothed = recur(
        lambda now: saturate(now + (wanted - now) * speed, GAIN), frames=-1, initial=wanted
    )
    return previous_frame(smoothed, initial=gains)


def isp(
    raw: Pixels,
    pattern: str = "rggb",
    *,
    black_level: Any = 0,
    bad_pixel: Any = 0.125,
    white_balance: Any = True,
    gains: Any = (1, 1, 1),
    brightness: Any = 0.18,
    speed: Any = 0.25,
    matrix: Any = None,
    curve: Any = None,
) -> Pixels:
    """8-bit red, green and blue, after a colour `matrix` and a `curve` such as `gamma_curve`'s.

    `bad_pixel` and `brightness` are shares of the full scale. See `automatic_gains` for the others.
    """
    require_levels(raw)
    bits, curve = type_of(raw).bits, gamma_curve() if curve is None else curve
    mended = correct_bad_pixels(raw, factor(bad_pixel, 8) * (1 << bits))
    light = maximum(mended - black_level, 0).astype(UInt(bits))
    means = bayer_means(light, pattern, mended < (1 << bits) - 1)
    wishes = factor(brightness, 12) * (1 << bits), factor(gains, GAIN.fraction), white_balance
    red, green, blue = automatic_gains(means, *wishes, factor(speed, 8))

    red_row, red_column = bayer_sites(raw, pattern)
    gain = where(red_row == red_column, where(red_row, red, blue), green)
    rgb = demosaic(saturate(light * gain * (1 << _LINEAR.bits - bits), _LINEAR), pattern)
    rgb = rgb if matrix is None else factor(matrix, 10) @ rgb
    steps = UInt((len(curve) - 1).bit_length())
    levels = saturate(rgb / (1 << _LINEAR.bits - steps.bits), steps)
    return stack([lut(each, curve) for each in levels]).astype(u8)
