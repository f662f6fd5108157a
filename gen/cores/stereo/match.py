"""The matcher: from two streams of features to a checked sub-pixel disparity for each pixel."""

from rasterloom.gen.cores.stereo.features import GUIDE_BITS, PATHS
from rasterloom.gen.cores.stereo.parameters import StereoParameters
from rasterloom.gen.cores.stereo.paths import path_costs, path_slot
from rasterloom.gen.cores.stereo.sweep import Lanes, Sweep
from rasterloom.gen.cores.stereo.winner import review, right_winner
from rasterloom.hdl.datapath import (
    Expr,
    Kept,
    Record,
    distance,
    popcount,
    recall,
    total,
    where,
)

CENSUS_LIMIT = 15
CHANNEL_LIMIT = 7
# A match beyond the right image's edge costs about as much as a doubtful one inside it.
UNSEEN_COST = 9


def matching_cost(left: Record, right: Record) -> Expr:
    """AD-census. Both terms are capped, so that neither can outvote the other."""
    channels = [
        distance(a, b, limit=CHANNEL_LIMIT) for a, b in zip(left.colour, right.colour, strict=True)
    ]
    colour = total(channels) * (3 // len(channels)) >> 2  # Grey counts as three equal channels.
    return popcount(left.census ^ right.census).saturate(0, CENSUS_LIMIT) + colour


def lag(parameters: StereoParameters) -> int:
    """The pixels that must follow one into `match` before its result comes out."""
    return max(-parameters.min_disparity, 0) + parameters.disparities


def match(parameters: StereoParameters, beat: Record, settings: Record) -> Kept:
    sweep = Sweep(beat.phase, lanes=parameters.unroll, phases=parameters.phases)

    # Whichever image is ahead at the lowest disparity waits for the other.
    shift, [pixel] = parameters.min_disparity, beat.pixels
    right = sweep.earlier(pixel.right, max(shift, 0))
    left = sweep.earlier(pixel.left, max(-shift, 0))
    edges, real = sweep.earlier([beat.edges, beat.real], max(-shift, 0), initial=0)

    # Disparity indices up to `reach` stay inside the right image's left edge, and those over
    # `reach - width` inside its right edge, which only a negative disparity can cross.
    x = path_slot(sweep, line_starts=edges.left, slope=0, slots=parameters.width)
    reach = where(real, x - shift, -1)
    visible = sweep.up_to(reach)
    if shift < 0:
        visible = [
            a & ~b for a, b in zip(visible, sweep.up_to(reach - settings.width), strict=True)
        ]

    costs = [
        where(seen, matching_cost(left, candidate), UNSEEN_COST)
        for seen, candidate in zip(visible, sweep.passing(right), strict=True)
    ]
    sums = _aggregate(costs, sweep, parameters, settings, left=left, edges=edges)
    least, index = sweep.argmin(sums)
    seen = (index <= reach) & (index > reach - settings.width if shift < 0 else 1)

    guide = [channel >> 8 - GUIDE_BITS for channel in left.colour]
    found = Record(index=index, usable=seen & ~left.featureless, guide=guide, edges=edges)
    found = sweep.earlier(found, 1)
    found.disparity, ambiguous = review(
        sums, sweep, least=sweep.earlier(least, 1), index=found.index, margin=settings.uniqueness
    )
    found.usable &= ~ambiguous

    # By this much later, the right pixel that any disparity points at has made its own choice.
    found = sweep.earlier(found, parameters.disparities - 1)
    choice = recall(right_winner(sums, visible, sweep), found.index + 1, when=sweep.last)
    measured = found.usable & (abs(choice - found.index) <= settings.lr_tolerance)

    pixel = Record(disparity=found.disparity, measured=measured, guide=found.guide)
    real = sweep.earlier(real, parameters.disparities, initial=0)
    return Kept(Record(pixels=[pixel], edges=found.edges, last_lane=0), when=real & sweep.last)


def _aggregate(
    costs: Lanes,
    sweep: Sweep,
    parameters: StereoParameters,
    settings: Record,
    *,
    left: Record,
    edges: Record,
) -> Lanes:
    """The sum of the three paths that come from the row above."""
    paths = []
    for slope, crosses_edge in zip(PATHS, left.crosses_edge, strict=True):
        from_outside = {-1: edges.left, 0: 0, 1: edges.right}[slope]
        paths.append(
            path_costs(
                costs,
                sweep,
                slot=path_slot(sweep, line_starts=edges.left, slope=slope, slots=parameters.width),
                start=edges.top | from_outside,
                small=where(crosses_edge, settings.p1_edge, settings.p1),
                large=where(crosses_edge, settings.p2_edge, settings.p2),
            )
        )
    return [total(lane) for lane in zip(*paths, strict=True)]
