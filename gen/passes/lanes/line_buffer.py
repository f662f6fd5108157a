"""The memories that hold whole rows: the line buffer, and a row that is read back to front."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rasterloom.gen.ir import Expr, Loop, Range, Store, where
from rasterloom.gen.ir.expr import FLAG
from rasterloom.gen.ir.frames import COLUMNS, ROWS
from rasterloom.gen.ir.graph import Axis
from rasterloom.gen.ir.lanes import pack_lanes, packed_range, unpack_lanes
from rasterloom.gen.ir.limits import WIDEST_VALUE
from rasterloom.gen.ir.source import DatapathError, named
from rasterloom.gen.passes.lanes.phases import Digits
from rasterloom.gen.passes.lanes.pixels import Values, pixel_axes
from rasterloom.gen.passes.lanes.raster import Lag, Raster

ROWS_READ, ROWS_WRITTEN = "rows_above", "rows_stored"


class Stream(NamedTuple):
    """The range and the axes of an image's values, and the number of its `rows` to keep.

    If given, `behind` has the beats by which each row is late, from the newest to the last kept.
    """

    bounds: Range
    axes: tuple[Axis, ...]
    rows: int
    behind: Sequence[int] = ()


class _Rows:
    """A memory whose word has each row of each stream, in so many `lanes`. It is read first."""

    @named(ROWS_READ)
    def __init__(
        self,
        raster: Raster,
        streams: Sequence[Stream],
        lanes: int,
        address: Expr,
        distance: int | None,
    ) -> None:
        streams = [each._replace(axes=each.axes + pixel_axes(lanes)) for each in streams]
        self._raster, self._fields = raster, [each for each in streams for _ in range(each.rows)]
        ranges = [packed_range(each.bounds, each.axes) for each in self._fields]
        if (bits := sum(each.width for each in ranges)) > WIDEST_VALUE:
            raise DatapathError(
                f"a word of this line buffer has {bits:,} bits, and {WIDEST_VALUE:,} is the limit; "
                "use less --unroll, or a window of fewer rows"
            )
        self.store = Store(ranges, depth=address.range.hi + 1, distance=distance)
        word = iter(self.store.read(address))
        self._held = [
            [unpack_lanes(next(word), bounds, axes) for _ in range(rows)]
            for bounds, axes, rows, _ in streams
        ]

    @named(ROWS_WRITTEN)
    def _write(self, address: Expr, values: Iterable[Expr], when: Expr) -> None:
        pairs = zip(values, self._fields, strict=True)
        words = [pack_lanes(value, field.bounds, field.axes) for value, field in pairs]
        self.store.write(address, words, when=when)


class LineBuffer(_Rows):
    """The last rows of some streams that have the same `lag`, in one memory.

    A word holds a column: reading it and writing it back moves each stream down a row. Streams that
    use only every `strides`-th row and column store no others. Those that change with their `own`
    digits of the phase have a word for each. Rows come out `read_ahead` beats early.
    """

    def __init__(
        self,
        raster: Raster,
        lag: Lag,
        strides: tuple[int, int],
        streams: Sequence[Stream],
        *,
        own: Digits,
        read_ahead: int,
    ) -> None:
        self._lanes = raster.lanes_on_grid(strides[COLUMNS])
        self._own, self._read_ahead, phases = own, read_ahead, raster.phases
        self._behind = [each.behind or [0] * (each.rows + 1) for each in streams]
        self._when = phases.settled(own) & raster.on_grid(lag, ROWS, strides[ROWS])
        # Any count that repeats with each line will do, so the sequencer's own serves every lag.
        read, written = raster.column(Lag(0, 0)), raster.column(Lag(0, read_ahead))
        beats, spare = divmod(strides[COLUMNS], raster.lanes)
        if beats > 1 and not spare and not read_ahead:
            read = written = raster.column(lag) >> beats.bit_length() - 1
            self._when &= raster.on_grid(lag, COLUMNS, strides[COLUMNS])
        self._written = phases.address(written, own)
        super().__init__(
            raster, streams, len(self._lanes), phases.address(read, own), distance=None
        )

    def above(self, stream: int, rows: int, lane: int) -> Expr:
        """What the stream had so many of its own rows ago."""
        row = self._raster.pixels.split(self._held[stream][rows - 1], len(self._lanes))
        return row[lane // self._lanes.step]

    def early(self, stream: int, rows: int) -> int:
        """The beats by which that comes before its time."""
        return self._read_ahead - self._behind[stream][rows]

    def write(self, streams: Sequence[Values]) -> None:
        """Give each stream's lanes for this beat."""
        moved: list[Expr] = []
        for newest, held, behind in zip(streams, self._held, self._behind, strict=True):
            rows = self._raster.pixels.join(newest[:: self._lanes.step]), *held[:-1]
            for n, row in enumerate(rows):
                wait = behind[n + 1] - behind[n] + self._read_ahead * (n > 0)
                moved.append(self._raster.earlier(row, wait, self._own))
        self._write(self._written, moved, self._when)


class Reversal(_Rows):
    """Gives the row above from right to left, while the next row takes its place.

    The address counts up along one line and down along the next, from wherever it happens to be.
    So it need not know the width.
    """

    def __init__(self, raster: Raster, lag: Lag, streams: Sequence[Stream], *, own: Digits) -> None:
        bits, turns = raster.column(lag).range.width, raster.line_ends(lag.beats)
        down, place = (Loop(r, when=raster.step, initial=0) for r in (FLAG, Range.of_bits(bits)))
        down.close(down.previous ^ turns)
        place.close((place.previous + where(turns, 0, where(down.previous, -1, 1))).wrap(bits))
        self._when = raster.phases.settled(own)
        self._address = raster.phases.address(place.previous, own)
        super().__init__(raster, streams, raster.lanes, self._address, distance=1)

    def read(self, stream: int) -> Values:
        return self._raster.pixels.split(self._held[stream][0], self._raster.lanes)[::-1]

    def write(self, streams: Sequence[Values]) -> None:
        self._write(self._address, map(self._raster.pixels.join, streams), self._when)
