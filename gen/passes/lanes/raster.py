"""Where a datapath behind a `RasterSequencer` is in the frame, at any lag.

Time is counted in beats, and all lines have equally many. So a stream that lags by one line buffer
and two registers has, on each beat, the pixels one row up and two beats to the left. Looking down
or to the right of a position means lagging behind it by less.
"""

from math import gcd
from typing import NamedTuple

from rasterloom.gen.ir import Expr, Loop, Range, Record, any_of, as_expr, previous, where
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.ir.frames import COLUMNS, ROWS
from rasterloom.gen.ir.source import named
from rasterloom.gen.passes.folding import Folding
from rasterloom.gen.passes.lanes.phases import Digits, Phases
from rasterloom.gen.passes.lanes.pixels import PixelLanes
from rasterloom.hdl.delay import is_tapped

# Most of a longer delay than any window needs is one leap, in RAM, unless it has few bits.
_LONGEST_CHAIN, _LEAP, _CHAIN_BITS = 64, 16, 512


class Lag(NamedTuple):
    """How far a stream is behind the sequencer."""

    rows: int
    beats: int


class Raster:
    """Where the sequencer is, and was. `beat` is a traced `sequenced` payload."""

    @named("raster")
    def __init__(self, beat: Record, *, max_height: int, folding: Folding | None = None) -> None:
        self._beat, self._max_height = beat, max_height
        self.lanes, self.pixels = len(beat.pixels), PixelLanes()
        self.phases = Phases(beat.phase, folding or Folding([], {}, least=beat.phase.range.hi + 1))
        self.step = self.phases.step
        self.widths = Range(1, (beat.column.range.hi + 1) * self.lanes)
        # A short line's last beat repeats. To all but the count of lines, the copies are no pixels.
        self._last = beat.edges.right & ~beat.repeats
        self._fresh = ~previous(beat.repeats, when=self.step, initial=0)
        self._left, right = beat.edges.left & self._fresh, beat.edges.right & self._fresh
        self._line_ends = self.step & self._last
        lane = self.pixels.join([*map(as_expr, range(self.lanes))])
        self._rights = self.pixels.split(right & (beat.last_lane == lane), self.lanes)
        self._chains: dict[object, list[Expr]] = {}
        self._made: dict[object, Expr] = {}

    def earlier(self, value: Expr, beats: int, own: Digits = ()) -> Expr:
        """`value`, which changes with its `own` digits of the phase, so many beats ago."""
        assert beats >= 0
        moves, _ = self.phases.period(own)
        # Synthesis drops the flip-flops of lanes that nothing reads, but not their bits of a RAM.
        if beats and value.node in self.pixels.origin and is_tapped(moves):
            vector, lane = self.pixels.origin[value.node]
            return self.pixels.split(self.earlier(vector, beats, own), self.lanes)[lane]
        if beats > 1 and beats * moves > max(_LONGEST_CHAIN, _CHAIN_BITS // value.node.bits):
            leap = beats - beats % max(_LEAP // moves, 1)
            if (key := (value.node, own, leap)) not in self._made:
                self._made[key] = self.phases.earlier(value, own, leap)
            value, beats = self._made[key], beats - leap
        chain = self._chains.setdefault((value.node, own), [value])
        while len(chain) <= beats:
            chain.append(self.phases.earlier(chain[-1], own))
        return chain[beats]

    def _of_row(self, flag: Expr, lag: Lag) -> Expr:
        """A flag that holds for a whole row. It is clear until the lag has passed since reset."""
        assert min(lag) >= 0
        # Rows are counted after most of a long wait, so that they can share it.
        leap = lag.beats // _LEAP * _LEAP
        ends = self.step & self.line_ends(leap) if lag.rows else self.step
        for unit, count in ((None, leap), (leap, lag.rows), (None, lag.beats - leap)):
            chain = self._chains.setdefault(("flag", unit, flag.node), [flag])
            while len(chain) <= count:
                chain.append(
                    previous(chain[-1], when=self.step if unit is None else ends, initial=0)
                )
            flag = chain[count]
        return flag

    @named("real")
    def real(self, lag: Lag) -> Expr:
        return self._of_row(self._beat.real, lag) & self.earlier(self._fresh, lag.beats)

    def blank(self, lag: Lag) -> Expr:
        """Whether the line is of no frame."""
        return ~self._of_row(self._beat.real, lag)

    def line_ends(self, beats: int) -> Expr:
        """Whether the beat so many ago was a line's last. It is clear until there was one."""
        return self._of_row(self._last, Lag(0, beats))

    def edge(self, lag: Lag, axis: int, sign: int, offset: int = 0, *, lane: int = 0) -> Expr:
        """Whether the pixel at `offset` along `axis` is the first (-1) or the last (1) there."""
        edges = self._beat.edges
        if axis == ROWS:
            return self._of_row(
                edges.bottom if sign > 0 else edges.top, Lag(lag.rows - offset, lag.beats)
            )
        ahead, lane = divmod(lane + offset, self.lanes)
        if sign < 0 and lane:
            return as_expr(0)
        return self.earlier(self._rights[lane] if sign > 0 else self._left, lag.beats - ahead)

    @named("at_edge")
    def ends_among(self, lag: Lag, axis: int, offsets: range, *, lane: int = 0) -> Expr:
        """Whether the frame's last row or column is at any of `offsets`."""
        return any_of([self.edge(lag, axis, 1, each, lane=lane) for each in offsets])

    def column(self, lag: Lag) -> Expr:
        """The beat's number in its line."""
        return self.earlier(self._beat.column, lag.beats)

    @named("row")
    def row(self, lag: Lag) -> Expr:
        if ("row", lag) not in self._made:
            left, top = (self.edge(lag, axis, -1) for axis in (COLUMNS, ROWS))
            self._made["row", lag] = self.count(self._max_height, restart=top, advance=left)
        return self._made["row", lag]

    @named("line")
    def line(self, modulus: int, lag: Lag) -> Expr:
        """A number that goes up by one with each line, whatever frame that is of."""
        loop = Loop(Range(0, modulus - 1), when=self._line_ends, initial=0)
        now = loop.previous
        loop.close(where(now == modulus - 1, 0, confine(now + 1, now.range)))
        return self.earlier(now, lag.beats)

    def count(
        self, limit: int, *, restart: Expr, advance: Expr | int = 1, when: Expr | int = 1
    ) -> Expr:
        """A counter below `limit` that includes this beat's `restart` or `advance`."""
        bounds = Range(0, limit - 1)
        loop = Loop(Range.of_bits(bounds.width), when=self.step & when)
        return loop.close(where(restart, 0, (loop.previous + advance).wrap_to(bounds)))

    @named("on_grid")
    def on_grid(self, lag: Lag, axis: int, stride: int, *, lane: int = 0) -> Expr:
        """Whether the pixel's row or column is a multiple of `stride`, a power of two."""
        bits = stride.bit_length() - 1
        if axis == COLUMNS and self.lanes % stride == 0:
            return as_expr(lane % stride == 0)
        if axis == COLUMNS:
            return (self.column(lag).wrap(bits) * self.lanes + lane).wrap(bits) == 0
        key = (stride, lag.rows % stride)
        if key not in self._made:
            self._made[key] = self._beat.row.wrap(bits) == key[1] if bits else as_expr(1)
        return self.earlier(self._made[key], lag.beats)

    def lanes_on_grid(self, stride: int) -> range:
        """The lanes that ever have a column that is a multiple of `stride`."""
        return range(0, self.lanes, gcd(self.lanes, stride))
