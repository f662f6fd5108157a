"""Semi-global aggregation along one path that runs down the image."""

from rasterloom.gen.cores.stereo.sweep import Lanes, Sweep
from rasterloom.hdl.datapath import Expr, Range, Store, as_expr, minimum, previous, where


def path_costs(
    costs: Lanes, sweep: Sweep, *, slot: Expr, start: Expr, small: Expr, large: Expr
) -> Lanes:
    """One step along a path: stay, move one disparity for `small`, or jump for `large`.

    The path's costs wait for the next row in `slot`. Where the path has its `start`, they are
    the matching costs alone.
    """
    bounds = Range(0, max(cost.range.hi for cost in costs) + large.range.hi)
    address = slot * sweep.phases + sweep.phase
    words = Store([bounds] * sweep.lanes, depth=address.range.hi + 1)
    floors = Store([bounds], depth=slot.range.hi + 1)
    # The last lane's upper neighbour is lane 0 of the next phase, so that is stored a word early.
    early = Store([bounds], depth=address.range.hi + 1)

    above, [floor] = words.read(address), floors.read(slot)

    def excess(cost: Expr) -> Expr:
        # No cost is below the floor, but on a path's first pixel both are left over from elsewhere.
        over = (cost - floor).wrap_to(bounds)
        return where(start, 0, minimum(over, large))

    stay = [excess(cost) for cost in above]
    lower = where(sweep.first, stay[0], previous(stay[-1]))
    upper = where(sweep.last, stay[-1], excess(early.read(address)[0]))
    beside = [lower, *stay, upper]
    path = [
        cost + minimum(stay[lane], minimum(beside[lane], beside[lane + 2]) + small)
        for lane, cost in enumerate(costs)
    ]

    words.write(address, path)
    early.write(previous(address), path[:1], when=~sweep.first)
    floors.write(slot, [sweep.reduce(minimum(*path), minimum)], when=sweep.last)
    return path


def path_slot(sweep: Sweep, *, line_starts: Expr, slope: int, slots: int) -> Expr:
    """A number that a path keeps from row to row: (x + slope * y) modulo `slots`.

    Each pixel then reads and writes the same slot, and no write can overtake a neighbour's read.
    """

    def step(slot: Expr, by: int) -> Expr:
        end, other_end = (slots - 1, 0) if by > 0 else (0, slots - 1)
        return where(slot == end, other_end, (slot + by).wrap_to(bounds)).within(*bounds)

    bounds = Range(0, slots - 1)
    origin = as_expr(0)
    if slope:
        line = sweep.counter(bounds)
        origin = line.previous
        line.close(where(line_starts, step(origin, slope), origin))
    slot = sweep.counter(bounds)
    return slot.close(where(line_starts, origin, step(slot.previous, 1)))
