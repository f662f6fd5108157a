"""A 5x5 Gaussian blur. The weights are separable and symmetric, so it takes only a few adders."""

import numpy as np

from rasterloom.kernel import convolve, kernel, u8

BINOMIAL = np.array([1, 4, 6, 4, 1])


@kernel
def blur(image: u8) -> u8:
    return (convolve(image, np.outer(BINOMIAL, BINOMIAL)) / 256).round()
