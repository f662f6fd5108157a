"""The last rows of a stream, to be read anywhere: what a warp needs in place of a window.

Any two by two pixels lie in four different banks, so one read of each fetches them.

                 beat 0   1   2   3
    even rows         A   B   A   B
    odd rows          C   D   C   D
"""

from collections.abc import Sequence

from rasterloom.gen.ir import Expr, Range, Store, divide_by, pick, where
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.ir.source import named
from rasterloom.gen.passes.lanes.raster import Lag, Raster


class Band:
    """Keeps `rows` rows above `newest`, which has each lane's pixel at lag `at`.

    Of each row it keeps the beats that hold the `columns`, and a word for the neighbour beyond.
    Each call of `square` makes a copy of the memory.
    """

    def __init__(
        self, raster: Raster, at: Lag, newest: Sequence[Expr], *, rows: int, columns: Range
    ) -> None:
        self._raster, self._newest, self._column = raster, newest, raster.column(at)
        self._ring = rows + 2 & ~1
        # An even first beat leaves every beat in the bank of its own parity.
        self._first, self._last = columns.lo // raster.lanes & ~1, columns.hi // raster.lanes
        self._pitch = (self._last - self._first + 1) // 2 + 1
        self._row = raster.line(self._ring, at)

    @named("band")
    def square(self, above: Expr, x: Expr) -> list[Expr]:
        """The pixel in column `x` so many rows `above`, its right neighbour, and the two below.

        All must be in whole rows: `above` is at least 2. What lies beyond a line is undefined.
        """
        lanes, row = self._raster.lanes, self._row - above
        row = _bounded(where(row < 0, row + self._ring, row), self._ring)
        x = x - self._first * lanes
        beat = divide_by(x, lanes)
        # An even bank has the later of the two rows, or beats, if the first is odd.
        below = where(row == self._ring - 1, 0, row + 1)
        banks = [
            [
                self._bank(odd_row, odd_beat, _bounded(r, self._ring) >> 1, b >> 1)
                for odd_beat, b in enumerate((beat + 1, beat))
            ]
            for odd_row, r in enumerate((below, row))
        ]
        lane = _bounded(x - beat * lanes, lanes)
        pairs = []
        for even, odd in banks:
            line = _swapped(beat.bits(0), even, odd)
            pairs.append([pick(lane, line[right : right + lanes]) for right in range(2)])
        return _swapped(row.bits(0), *pairs)

    def _bank(self, odd_row: int, odd_beat: int, row: Expr, beat: Expr) -> list[Expr]:
        depth = self._ring // 2 * self._pitch
        store = Store([each.range for each in self._newest], depth=depth)
        here = (self._row.bits(0) == odd_row) & (self._column.bits(0) == odd_beat)
        here &= (self._column >= self._first) & (self._column <= self._last)
        word = _bounded(self._column - self._first, self._last - self._first + 1) >> 1
        store.write((self._row >> 1) * self._pitch + word, self._newest, when=here)
        return store.read(_bounded(row * self._pitch + beat, depth))


def _bounded(value: Expr, limit: int) -> Expr:
    return confine(value, Range(0, limit - 1))


def _swapped(flag: Expr, first: Sequence[Expr], second: Sequence[Expr]) -> list[Expr]:
    """Both in one list, with `second` first if `flag` is set."""
    return [where(flag, b, a) for a, b in zip([*first, *second], [*second, *first], strict=True)]
