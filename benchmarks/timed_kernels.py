"""Small kernels, each with a kind of path that the examples lack."""

import numpy as np

from rasterloom.kernel import UInt, kernel, recur, sqrt, table, u8, where, wrap

SHUFFLED = np.random.default_rng(0).permutation(256)
STATES = np.random.default_rng(0).permutation(64)


@kernel
def relabel(image: u8) -> u8:
    """Two tables with no pattern, which synthesis cannot simplify."""
    first = table(image, lambda label: int(SHUFFLED[label]))
    return table(first ^ image, lambda label: int(SHUFFLED[label]))


@kernel
def compand(image: UInt(24)) -> u8:
    """A small float: multiplexers in a row, each steered by the one before."""
    exponent = 0
    for step in (8, 4, 2, 1):
        empty = (image >> 24 - step) == 0
        image = where(empty, wrap(image << step, UInt(24)), image)
        exponent = 2 * exponent + empty
    return 16 * (15 - exponent) + wrap(image >> 19, UInt(4))


@kernel
def checksum(image: u8) -> u8:
    """Pearson's hash along each row, of every third pixel: a loop that has three cycles."""
    return recur(
        lambda last: wrap(table(last ^ image, lambda n: int(SHUFFLED[n])) + last, u8), dx=-3
    )


@kernel
def curves(image: u8) -> u8:
    """Three tone curves, one after the other."""
    linear = table(image, lambda v: round(255 * (v / 255) ** 2.2))
    graded = table(linear, lambda v: round(v * v * (765 - 2 * v) / 255**2))
    return table(graded, lambda v: round(255 * (v / 255) ** 0.45))


@kernel
def fourth_power(image: u8) -> u8:
    """Chained multipliers."""
    square = image * image
    return (square * square) >> 24


@kernel
def echo(image: u8) -> u8:
    """A loop that has three cycles."""
    return recur(lambda last: (abs(last - image) * 5 + last * 3) >> 3, dx=-3)


@kernel
def root(image: UInt(16)) -> u8:
    """Subtractions, each of which waits for the last carry of the one before."""
    return sqrt(image)


@kernel
def carries(image: UInt(16)) -> UInt(16):
    """Sums in ones' complement, whose carry goes round to the lowest bit."""
    for _ in range(4):
        total = image + (wrap(image << 5, UInt(16)) | image >> 11)
        image = wrap(total + (total >> 16), UInt(16))
    return image


@kernel
def automaton(image: UInt(6)) -> UInt(6):
    """A state machine of two tables, in a loop that has two cycles."""

    def step(last):
        between = table(last ^ image, lambda n: int(STATES[n]))
        return table(between ^ last, lambda n: int(STATES[n]))

    return recur(step, dx=-2)


@kernel
def glow(image: u8) -> u8:
    """An average in linear light, in a loop that has two cycles."""

    def step(last):
        linear = table(last, lambda v: round(255 * (v / 255) ** 2.2))
        return table((linear + image) >> 1, lambda v: round(255 * (v / 255) ** 0.45))

    return recur(step, dx=-2)
