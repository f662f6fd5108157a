"""What a window shows beyond the edge of the frame, along one axis."""

from collections.abc import Callable
from functools import cache

from rasterloom.gen.ir import Expr, any_of, as_expr, where
from rasterloom.gen.ir.source import named
from rasterloom.gen.passes.lanes.pixels import PixelLanes, Values

# Up to this far out, each replicated tap falls back on its neighbour. Beyond, a prefix tree takes
# twice the multiplexers and far fewer stages.
_LONGEST_CHAIN = 4


def reach(offset: int, border: str) -> tuple[int, int]:
    """The least and the greatest offset that a tap may have to show."""
    if border == "mirror":
        return -abs(offset), abs(offset)
    return (min(offset, 0), max(offset, 0)) if border == "replicate" else (offset, offset)


class Side:
    """The taps on one side of a window's centre, by their distance from it.

    `held(distance)` is what the buffer has there, and on the other side if negative.
    `at_edge(distance)` says whether that position is its frame's last in this direction.
    """

    def __init__(
        self, pixels: PixelLanes, held: Callable[[int], Values], at_edge: Callable[[int], Values]
    ) -> None:
        self._map, self._held, self._at_edge = pixels.map, held, cache(at_edge)
        self._outside, self._replicated = cache(self._is_outside), cache(self._replica)

    @named("bordered")
    def tap(self, distance: int, border: str, constant: int) -> Values:
        if border == "replicate":
            return self._replicated(0, distance)
        values = self._held(distance)
        if border == "constant":
            fill = [as_expr(constant)] * len(values)
            return self._map(where, self._outside(distance), fill, values)
        if border == "mirror":
            for edge in reversed(range(distance)):  # so that the nearest edge decides
                mirrored = self._held(2 * edge - distance)
                values = self._map(where, self._at_edge(edge), mirrored, values)
        return values

    def _is_outside(self, distance: int) -> Values:
        return self._map(_any, *map(self._at_edge, range(distance)))

    def _replica(self, near: int, far: int) -> Values:
        """The farthest value inside the frame from `near` to `far`, given that `near` is inside."""
        if near == far:
            return self._held(far)
        split = far if far <= _LONGEST_CHAIN else near + (1 << (far - near).bit_length() - 1)
        nearer, farther = self._replicated(near, split - 1), self._replicated(split, far)
        return self._map(where, self._outside(split), nearer, farther)


def _any(*flags: Expr) -> Expr:
    return any_of(flags)
