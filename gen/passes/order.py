"""The compiler's passes, in the order in which they run.

A kernel goes through `multiplex_registers` and `simplified`. `Geometry`, `Folding`, `Alignment`
and `Lanes` then turn its graph of frames into a datapath, which is `scheduled`.
"""

from functools import partial

from rasterloom.gen.ir.graph import Node
from rasterloom.gen.model.technology import Technology
from rasterloom.gen.passes.association import associate
from rasterloom.gen.passes.guards import drop_hidden_borders
from rasterloom.gen.passes.multipliers import fit_products
from rasterloom.gen.passes.narrowest import hold_narrowest
from rasterloom.gen.passes.recurrences import reverse_rows
from rasterloom.gen.passes.routing import route, route_broadcasts, route_slow_blocks
from rasterloom.gen.passes.runs import Build
from rasterloom.gen.passes.schedule import Schedule, schedule
from rasterloom.gen.passes.separable import separate_windows
from rasterloom.gen.passes.sharing import chain_delays, join_delays, share
from rasterloom.gen.passes.skews import chain_skews
from rasterloom.gen.passes.sums import choose_sums
from rasterloom.gen.passes.thresholds import find_thresholds


def simplified(roots: list[Node], build: Build, fold: int) -> list[Node]:
    """A graph of frames that gives the same bits, and is ready for `Alignment` and `Lanes`."""
    for each in (
        share,
        drop_hidden_borders,
        partial(separate_windows, build=build),
        partial(hold_narrowest, beats=build.beats),
        partial(chain_skews, lanes=build.lanes),
        find_thresholds,
        partial(choose_sums, phases=fold),
        reverse_rows,
        share,
    ):
        roots = each(roots)
    return roots


def scheduled(roots: list[Node], technology: Technology, *, most_bits: int) -> Schedule:
    """A datapath in its stages. The scheduler retimes loops and forwards hazards as it goes.

    One enable may steer so many bits.
    """
    roots = route(roots, technology)
    roots = share(roots)
    roots = chain_delays(roots)
    roots = join_delays(roots, most_bits=most_bits)
    roots = associate(roots)
    roots = fit_products(roots, technology.multipliers)
    roots = route_slow_blocks(roots, technology)  # Only now are the multipliers known.
    roots = route_broadcasts(roots, technology)
    return schedule(roots, technology)
