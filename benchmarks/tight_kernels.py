"""Kernels whose delays the model underrates, so that at some clocks they miss."""

import numpy as np

from rasterloom.kernel import UInt, kernel, recur, table, u8, where, wrap

SHUFFLED = np.random.default_rng(0).permutation(256)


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
