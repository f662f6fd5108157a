"""A median that follows the left image's colours: one pass along rows, one down columns."""

from collections.abc import Sequence

from rasterloom.gen.cores.stereo.features import unlike
from rasterloom.gen.cores.stereo.parameters import StereoParameters
from rasterloom.gen.cores.stereo.winner import FRACTION_BITS
from rasterloom.gen.kernel.frames import window
from rasterloom.hdl.datapath import Record, from_word, leaves, pack, weighted_median, where

ACROSS = range(-8, 9, 2)
DOWN = range(-4, 5)

_ONE_PIXEL = 1 << FRACTION_BITS


def as_voter(pixel: Record) -> Record:
    """A measured pixel has two votes and a filled one has one. The zeros of a border have none."""
    votes = pack([~pixel.measured, pixel.measured]).within(0, 2)
    return Record(disparity=pixel.disparity, guide=pixel.guide, votes=votes)


def guided_median(taps: Sequence[Record], settings: Record) -> Record:
    """The weighted median of the taps that look like the centre.

    The centre stays measured only if the vote moves it by no more than a pixel.
    """
    centre = taps[len(taps) // 2]
    weights = [
        tap.votes
        if tap is centre
        else where(unlike(tap.guide, centre.guide, settings.median_threshold), 0, tap.votes)
        for tap in taps
    ]
    median = weighted_median([tap.disparity for tap in taps], weights)
    confirmed = abs(median - centre.disparity) <= _ONE_PIXEL
    return Record(disparity=median, measured=(centre.votes == 2) & confirmed, guide=centre.guide)


def smooth(parameters: StereoParameters, pixel: Record, settings: Record) -> Record:
    """Both passes, and then the output's form."""
    for rows, columns in (([0], ACROSS), (DOWN, [0])):
        voter = as_voter(pixel)
        block = window(pack(leaves(voter)), rows, columns, "constant")
        pixel = guided_median(
            [from_word(tap, like=voter) for row in block for tap in row], settings
        )
    disparity = pixel.disparity
    if parameters.fill == "none":
        disparity = where(pixel.measured, disparity, -_ONE_PIXEL)
    disparity += parameters.min_disparity * _ONE_PIXEL
    return Record(disparity=disparity, measured=pixel.measured)
