"""What a window shows beyond the edge of the frame, along one axis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from amaranth.hdl import Cat, Const, Mux, Value

#   replicate  a a | a b c d | d d        constant  k k | a b c d | k k
#   mirror     c b | a b c d | c b        valid     only windows wholly inside come out
Border: TypeAlias = Literal["replicate", "mirror", "constant", "valid"]


@dataclass(frozen=True)
class Reach:
    """How many positions before and after the centre a buffer must hold."""

    before: int
    after: int

    @classmethod
    def of(cls, offsets: Sequence[int], border: Border) -> "Reach":
        before, after = max(-min(offsets), 0), max(*offsets, 0)
        if border == "mirror":  # A reflection looks as far one way as the window does the other.
            before = after = max(before, after)
        return cls(before, after)


@dataclass(frozen=True)
class Axis:
    """Positions along a row or a column, by offset from the centre.

    `first(offset)` and `last(offset)` say whether that position is at an edge of its own frame.
    """

    first: Callable[[int], Value]
    last: Callable[[int], Value]
    border: Border

    def _edges_toward(self, offset: int) -> list[tuple[int, Value]]:
        """Each position from the centre to just short of `offset`, and whether it is the edge."""
        if offset > 0:
            return [(place, self.last(place)) for place in range(offset)]
        return [(place, self.first(place)) for place in range(0, offset, -1)]

    def outside(self, offset: int) -> Value:
        return Cat(flag for _, flag in self._edges_toward(offset)).any()

    def tap(self, held: Callable[[int], Value], offset: int, *, constant: int) -> Value:
        """What the window shows at `offset`, given what the buffer has `held` at each offset."""
        value = held(offset)
        if self.border == "constant" and offset:
            return Mux(self.outside(offset), Const(constant, len(value)), value)
        if self.border != "valid":
            for edge, flag in reversed(self._edges_toward(offset)):  # so the nearest edge decides
                stand_in = edge if self.border == "replicate" else 2 * edge - offset
                value = Mux(flag, held(stand_in), value)
        return value

    def framing(self, reach: Reach) -> tuple[Value, Value, Value]:
        """Whether the centre yields a window, and whether that window is the first or the last."""
        if self.border != "valid":
            return Const(1), self.first(0), self.last(0)
        inside = ~self.outside(-reach.before) & ~self.outside(reach.after)
        return inside, self.first(-reach.before), self.last(reach.after)
