"""Lays a small picture over a large one, along one side: to crop, decimate or enlarge."""

from typing import NamedTuple, Self

from amaranth.hdl import Module, Signal, Value


class Span(NamedTuple):
    """So many `cells`, each `step` places long, of which the first is at `start`."""

    start: int
    step: int
    cells: int

    @classmethod
    def centred(cls, sizes: tuple[int, int], room: tuple[int, int]) -> tuple[Self, Self]:
        """The rows and columns of the largest square cells, so many, that fit the `room`."""
        sides = list(zip(sizes, room, strict=True))
        step = min(places // cells for cells, places in sides)
        rows, columns = (cls((places - n * step) // 2, step, n) for n, places in sides)
        return rows, columns


class Ruler:
    """Follows a position, which is 0 after `restart` and one more after each `advance`.

    Attributes:
        inside: whether it is in a cell of the span.
        cell: which, times `stride`.
        mark: whether it is the first place of one.
    """

    def __init__(
        self,
        m: Module,
        domain: str,
        span: Span,
        *,
        restart: Value,
        advance: Value,
        stride: int = 1,
    ) -> None:
        last, clocked = (span.cells - 1) * stride, m.d[domain]
        before = Signal(range(span.start + 1), init=span.start)
        place = Signal(range(span.step))
        self.cell = Signal(range(last + 1))
        self.inside = Signal(init=span.start == 0)
        self.mark = self.inside & (place == 0)

        with m.If(restart):
            clocked += [each.eq(each.init) for each in (before, place, self.cell, self.inside)]
        with m.Elif(advance & self.inside):
            clocked += place.eq(place + 1)
            with m.If(place == span.step - 1):
                clocked += [place.eq(0), self.cell.eq(self.cell + stride)]
                clocked += self.inside.eq(self.cell != last)
        with m.Elif(advance & (before != 0)):
            clocked += [before.eq(before - 1), self.inside.eq(before == 1)]
