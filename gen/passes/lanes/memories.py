"""Builds a kernel's `Memory`. One that is cleared is written with zeros during blank lines."""

from rasterloom.gen.ir import Expr, Loop, Range, Store, as_expr, where
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.ir.graph import Node
from rasterloom.gen.passes.lanes.raster import Lag, Raster


def clearing_beats(nodes: list[Node]) -> int:
    """Those that must lie between frames, for each memory to be cleared."""
    cleared = (each.detail for each in nodes if getattr(each.detail, "cleared", False))
    return max((each.depth + each.distance for each in cleared), default=0)


class DataMemory:
    """For a `read` in a graph of frames, at its lag. A beat has one pixel."""

    def __init__(self, read: Node, raster: Raster, at: Lag) -> None:
        self._words, self._raster, self._at = read.detail, raster, at
        self._addresses, phases = Range(0, read.detail.depth - 1), raster.phases
        # It is written in a beat's last cycle. Only a folded axis needs the word in any other.
        early = phases.count - 1 if phases.folding.digit else 0
        distance = read.detail.distance * phases.count - early
        self._store = Store([read.range], depth=read.detail.depth, distance=distance)

    def read(self, address: Expr) -> Expr:
        return self._store.read(confine(address, self._addresses))[0]

    def write(self, address: Expr, word: Expr, when: Expr) -> Expr:
        raster, address = self._raster, confine(address, self._addresses)
        when &= raster.real(self._at)
        if self._words.cleared:
            blank, cell = raster.blank(self._at), Loop(self._addresses, when=raster.step, initial=0)
            last = cell.previous == self._addresses.hi
            cell.close(where(last, 0, confine(cell.previous + 1, self._addresses)))
            address, word = where(blank, cell.previous, address), where(blank, 0, word)
            when |= blank
        self._store.write(address, [word], when=when & raster.step)
        return as_expr(0)
