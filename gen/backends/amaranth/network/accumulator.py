"""The datapath that fills a table at a pixel a cycle, and reads it out as it clears it.

Each lane has a bank. A RAM takes several cycles from a read to the write that follows from it, so
pixels that fall in one cell within so many beats are first combined, and only one of them goes on.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from math import prod
from operator import add
from typing import Any

from rasterloom.gen.backends.amaranth.pipeline import Kept, Pipeline
from rasterloom.gen.ir import (
    Expr,
    Loop,
    Record,
    Store,
    any_of,
    leaves,
    maximum,
    minimum,
    previous,
    total,
    where,
)
from rasterloom.gen.ir.expr import FLAG, confine, narrow
from rasterloom.gen.ir.links import Accumulation
from rasterloom.gen.model.technology import Technology
from rasterloom.hdl.network.sweep import Sweep
from rasterloom.hdl.stream.chain import output_of

_NEAR, _FAR = 4, 7  # beats from a write to the next read of its cell
_NEAR_CELLS = 4096  # A larger table has block RAMs too far apart for the shorter loop.
_COMBINE: dict[str, Callable[[Expr, Expr], Expr]] = {"sum": add, "min": minimum, "max": maximum}


def accumulator(link: Accumulation, layout: Any, technology: Technology) -> dict[str, Any]:
    """The stages that take what the `link` is sent, as video of `layout`, and give its table."""
    assert link.grid
    distance = _NEAR if prod(link.grid.largest) <= _NEAR_CELLS else _FAR
    sweep = Sweep(layout, link.grid.largest, idle=2 * distance)
    function = partial(_table, link, distance)
    return {"sweep": sweep, "banks": Pipeline(function, output_of(sweep), technology=technology)}


def _table(link: Accumulation, distance: int, beat: Record, _: Record) -> Kept:
    banks = [_bank(link, distance, beat, leaves(pixel)) for pixel in beat.pixels]
    together = total if link.combine == "sum" else partial(reduce, _COMBINE[link.combine])
    cells = [
        confine(together(parts), result.range)
        for parts, result in zip(zip(*banks, strict=True), link.results, strict=True)
    ]
    pixel = Record(**{f"n{number}": each for number, each in enumerate(cells)})
    shown = Record(pixels=[pixel], edges=beat.cell_edges, last_lane=0)
    return Kept(shown, when=beat.visits & beat.follows)


def _bank(link: Accumulation, distance: int, beat: Record, pixel: Sequence[Expr]) -> list[Expr]:
    """What a lane's bank holds in the cell that is visited."""
    sent = zip(pixel, link.sent.values, strict=True)
    _, cell, *values = (narrow(own, like.range) for own, like in sent)
    counts = pixel[0] & beat.real
    combine, fields = _COMBINE[link.combine], [each.range for each in link.results]

    # A pixel joins one of its cell that is still on its way, or else leads a group of its own.
    leader = Loop(FLAG, initial=0)
    leads, cells = [leader.previous], [previous(cell)]
    while len(cells) < distance - 1:
        leads.append(previous(leads[-1], initial=0))
        cells.append(previous(cells[-1]))
    same = [cell == each for each in cells]
    leader.close(counts & ~any_of([a & b for a, b in zip(same, leads, strict=True)]))
    groups = values
    for joins in same:
        groups = [
            combine(previous(group), where(joins & counts, value, empty))
            for group, value, empty in zip(groups, values, link.empty, strict=True)
        ]

    assert link.grid
    bank = Store(fields, depth=max(prod(link.grid.largest), 2), distance=distance)
    address = where(beat.visits, beat.cell, cells[-1])
    before = bank.read(address)
    after = [
        where(beat.visits, empty, confine(combine(old, group), bounds))
        for old, group, bounds, empty in zip(before, groups, fields, link.empty, strict=True)
    ]
    bank.write(address, after, when=beat.visits | leads[-1])
    return before
