"""Where values leave a datapath: as the beats of an image, or reduced to one result a frame."""

from collections.abc import Sequence
from dataclasses import dataclass

from rasterloom.gen.ir import (
    Expr,
    Loop,
    Range,
    Record,
    any_of,
    pack,
    sort,
    total,
    unpack,
    where,
)
from rasterloom.gen.ir.along import hull
from rasterloom.gen.ir.expr import narrow
from rasterloom.gen.ir.frames import COLUMNS, ROWS, Ranked
from rasterloom.gen.passes.alignment import View
from rasterloom.gen.passes.geometry import Pair
from rasterloom.gen.passes.lanes.phases import Phases
from rasterloom.gen.passes.lanes.raster import Lag, Raster
from rasterloom.gen.passes.lanes.unrolling import Lanes


@dataclass(frozen=True)
class Picture:
    """A view's beats: on those to `keep`, `values[lane]` has its nodes' values if `used[lane]`."""

    keep: Expr
    edges: Record
    used: Sequence[Expr]
    values: Sequence[Sequence[Expr]]


def picture(view: View, at: Lag, strides: Pair, raster: Raster, lanes: Lanes) -> Picture:
    """Close up the view's pixels. A beat starts at lane 0, and looks ahead for the rest."""
    (down, across), extent, count = strides, view.extent, raster.lanes
    lost_rows, lost_columns = extent.margin(ROWS), extent.margin(COLUMNS)

    def ends(axis: int, start: int, stop: int) -> Expr:
        return raster.ends_among(at, axis, range(start, stop))

    keep = raster.step & raster.real(at) & raster.on_grid(at, ROWS, down)
    keep &= raster.column(at).wrap(across.bit_length() - 1) == 0 if across > 1 else 1
    keep &= ~ends(ROWS, 0, lost_rows) & ~ends(COLUMNS, 0, lost_columns)
    edges = Record(
        left=raster.edge(at, COLUMNS, -1),
        right=ends(COLUMNS, lost_columns, lost_columns + across * count),
        top=raster.edge(at, ROWS, -1),
        bottom=ends(ROWS, lost_rows, lost_rows + down),
    )
    used = [~ends(COLUMNS, lost_columns, lost_columns + across * lane) for lane in range(count)]
    top, left = extent.before
    values = [
        [lanes.read(node, at, 0, top, left + across * lane) for node in view.nodes]
        for lane in range(count)
    ]
    return Picture(keep, edges, used, values)


def frame_sum(image: Picture, bounds: Range) -> Expr:
    """The sum so far of a picture of one channel."""
    so_far = Loop(Range.of_bits(bounds.width, signed=bounds.signed))
    part = total(
        where(used, value, 0) for used, [value] in zip(image.used, image.values, strict=True)
    )
    fresh = image.keep & image.edges.left & image.edges.top
    whole = where(fresh, 0, so_far.previous) + where(image.keep, part, 0)
    return narrow(so_far.close(whole.wrap_to(bounds)), bounds)


def ranking(image: Picture, ranked: Ranked, size: Pair, raster: Raster) -> list[list[Expr]]:
    """The value, x and y of the best pixels so far. Of equals, the first in the frame is better."""
    edges, lanes = image.edges, raster.lanes
    bounds = hull([value for [value] in image.values])
    fresh = image.keep & edges.left & edges.top
    column = raster.count(-(-size[COLUMNS] // lanes), restart=edges.left, when=image.keep)
    y = raster.count(size[ROWS], restart=edges.top, advance=edges.left, when=image.keep)

    # Less is better, and an empty place has a cost above any pixel's.
    empty = bounds.hi - bounds.lo + 1
    fields = lane_field, _, _, cost_field = [
        Range(0, lanes - 1),
        column.range,
        y.range,
        Range(0, empty),
    ]
    keys = []
    for lane, [value] in enumerate(image.values):
        cost = bounds.hi - value if ranked.largest else value - bounds.lo
        cost = where(image.keep & image.used[lane], cost, empty)
        keys.append(pack([lane, cost], [lane_field, cost_field]))
    best = (unpack(key, [lane_field, cost_field]) for key in sort(keys)[: ranked.count])
    offers = [[lane_, column, y, cost] for lane_, cost in best]

    places = []
    for entry in _best_so_far(offers, fields, ranked.count, fresh, raster.phases):
        lane_, column, y, cost = unpack(entry, fields)
        value = bounds.hi - cost if ranked.largest else cost + bounds.lo
        found = zip((value, column * lanes + lane_, y), (0, -1, -1), strict=True)
        places.append([where(cost == empty, otherwise, each) for each, otherwise in found])
    return places


def _best_so_far(
    offers: list[list[Expr]], fields: list[Range], count: int, fresh: Expr, phases: Phases
) -> list[Expr]:
    """A list, sorted by the last field, with which sorted `offers` merge in a single beat."""
    word = Range.of_bits(sum(each.width for each in fields))
    loops = [phases.loop(word, phases.count) for _ in range(count)]
    nothing = pack([0, 0, 0, fields[-1].hi], fields)

    def beats(offer: int, place: int) -> Expr:
        return any_of([offers[offer][-1] < unpack(loops[place].previous, fields)[-1], fresh])

    def entry(place: int) -> Expr:
        # What gets here depends on how many offers come before: its own entry, the first offer,
        # the entry ahead, the second offer, and so on.
        choices, tests = [loops[place].previous], []
        for offer, rival in zip(range(len(offers)), range(place, -1, -1), strict=False):
            choices.append(pack(offers[offer], fields))
            tests.append(beats(offer, rival))
            if rival:
                ahead = loops[rival - 1].previous
                choices.append(where(fresh, nothing, ahead) if offer + 1 == len(offers) else ahead)
                tests.append(beats(offer, rival - 1))
        return _by_count(tests, choices)

    return [loop.close(entry(place)) for place, loop in enumerate(loops)]


def _by_count(tests: list[Expr], choices: list[Expr]) -> Expr:
    """The choice whose place is the number of `tests` that hold, which are the first ones."""
    if not tests:
        return choices[0]
    half = (len(tests) - 1) // 2
    later = _by_count(tests[half + 1 :], choices[half + 1 :])
    return where(tests[half], later, _by_count(tests[:half], choices[: half + 1]))
