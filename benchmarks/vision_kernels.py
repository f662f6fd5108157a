"""The library's functions that Vitis Vision has figures for, and that are no catalogue cores."""

from rasterloom import vision
from rasterloom.kernel import Pixels, kernel, u8


@kernel
def harris(image: u8) -> Pixels:
    return vision.harris(image, 1000)


@kernel
def median(image: u8) -> Pixels:
    return vision.median_blur(image)
