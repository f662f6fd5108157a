"""Sobel's gradient magnitude, as |gx| + |gy|."""

import numpy as np

from rasterloom.kernel import correlate, kernel, saturate, u8

ACROSS = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])


@kernel
def sobel(image: u8) -> u8:
    return saturate(abs(correlate(image, ACROSS)) + abs(correlate(image, ACROSS.T)), u8)
