"""Decides how far each value lags behind the sequencer, and so where the line buffers are.

A value is buffered once, from when it is computed until its last reader is done with it. Choosing
the lags so that the fewest bits are held is a linear programme whose solutions are whole numbers.
The same programme, in beats, places the registers along a row.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import prod

import numpy as np

from rasterloom.gen.ir.along import Reduce, Skew, Take
from rasterloom.gen.ir.frames import (
    AXES,
    COLUMNS,
    ROWS,
    Coordinate,
    Feedback,
    Fetch,
    Inside,
    Repeat,
    Reversed,
    Scatter,
    Serial,
    Shift,
    Square,
    is_moved,
)
from rasterloom.gen.ir.graph import Node, Op
from rasterloom.gen.passes.constraints import minimise
from rasterloom.gen.passes.folding import Folding
from rasterloom.gen.passes.geometry import Extent, Geometry
from rasterloom.gen.passes.lanes.borders import reach
from rasterloom.gen.passes.lanes.raster import Lag
from rasterloom.gen.passes.retiming import SlowLoopError

# Up to this far along a row, the frame's edge is known from flags. Beyond, columns are compared.
NEAR_EDGE = 16
# Of placements that hold equally many bits, the earliest is taken. That makes it unique.
_BIT_OVER_EARLINESS = 4096
_LONG_CHAIN = 4  # steps; a shorter one is not worth more memories
_LONG_WAIT = 16  # beats; a shorter one takes only flip-flops


@dataclass(frozen=True, eq=False)
class View:
    """Values that leave together, as an image of `extent`. Views of one `group` have one lag."""

    nodes: Sequence[Node]
    extent: Extent
    group: object


Read = tuple[Node | View, Node, int, int]  # a reader, its source, and its least and greatest offset


class Alignment:
    """`lags` has each view and each node that varies by pixel, and `rows` those to keep of it.

    The inputs that are `late` arrive together when they are wanted, `skew` rows after the others.
    The first view lags them.

    A recurrence may need the row above sooner than a whole line after it was made. `read_ahead` has
    the beats by which such a node's line buffer is shorter.

    Where several deep rows of a node are all read much later in the line, they wait once, on the
    way into the buffer. `late_rows` has the beats by which each row of such a node is then behind.

    Each step of a chain, such as an unrolled iteration, may read one node a row later than the step
    before. `relays` has the lag of the step that reads each of those rows.
    """

    def __init__(
        self,
        geometry: Geometry,
        folding: Folding,
        views: Sequence[View],
        lanes: int,
        late: Collection[Node],
    ) -> None:
        self._geometry, self._views, self._lanes, self._late = geometry, views, lanes, late
        self._folding, self._memories = folding, defaultdict[object, list[Node]](list)
        for node in (each for each in geometry.extents if each.op in (Op.READ, Op.WRITE)):
            self._memories[node.detail].append(node)
        (rows, ends), (beats, _) = (self._solve(axis) for axis in AXES)
        self.lags = {each: Lag(rows[each], beats[each]) for each in rows}
        self.skew = max((rows[each] for each in late), default=0)
        self.rows = {node: ends[node] - rows[node] for node in geometry.extents}
        self.read_ahead: dict[Node, int] = {}
        for node in geometry.extents:
            if isinstance(node.detail, Feedback) and node.detail.rows:
                [source] = node.operands
                early = beats[source] + self._span(node, COLUMNS)[1] - beats[node]
                self.read_ahead[source] = max(self.read_ahead.get(source, 0), early)
        self.late_rows = self._late_rows()
        self.relays = self._relays()

    def _relays(self) -> dict[Node, dict[int, Lag]]:
        steps: dict[Node, dict[int, Lag]] = defaultdict(dict)
        for reader, source, lo, hi in self._reads(ROWS):
            if lo == hi == 0 and (rows := self.lags[reader].rows - self.lags[source].rows):
                steps[source][rows] = max(self.lags[reader], steps[source].get(rows, Lag(0, 0)))
        return {
            source: own
            for source, own in steps.items()
            if any(all(row + n in own for n in range(_LONG_CHAIN)) for row in own)
            and self._geometry.strides(self._geometry.extents[source]) == (1, 1)
            and source not in self.read_ahead
            and source not in self.late_rows
        }

    def _late_rows(self) -> dict[Node, list[int]]:
        depth: dict[tuple[Node | View, Node], int] = defaultdict(int)
        wait: dict[tuple[Node | View, Node], int] = {}
        for reader, source, lo, _ in self._reads(ROWS):
            rows = self.lags[reader].rows - lo - self.lags[source].rows
            depth[reader, source] = max(depth[reader, source], rows)
        for reader, source, _, hi in self._reads(COLUMNS):
            beats = self.lags[reader].beats - hi - self.lags[source].beats
            wait[reader, source] = min(wait.get((reader, source), beats), beats)
        taps: dict[Node, list[tuple[int, int]]] = defaultdict(list)
        for (reader, source), rows in depth.items():
            every_pixel = self._geometry.strides(self._geometry.extents[source]) == (1, 1)
            if rows and every_pixel and source not in self.read_ahead:
                taps[source].append((rows, wait[reader, source]))

        found = {}
        for source, own in taps.items():
            behind = [0]
            for row in range(1, self.rows[source] + 1):
                deeper = [each for each in own if each[0] >= row]
                least = min(beats for _, beats in deeper)
                worth = least - behind[-1] >= _LONG_WAIT and len(dict(deeper)) > 1
                behind.append(least if worth else behind[-1])
            if behind[-1]:
                found[source] = behind
        return found

    def fetched_ahead(self, node: Node) -> int:
        """The beats by which a `Fetch`'s image must lead it, for all in reach to be in its ring."""
        farthest = node.operands[1].range.hi * self._stride(node, COLUMNS)
        return self._in_steps(COLUMNS, farthest, farthest)[1] + 1

    def _stride(self, node: Node, axis: int) -> int:
        return self._geometry.strides(self._geometry.extents[node])[axis]

    def _in_steps(self, axis: int, lo: int, hi: int) -> tuple[int, int]:
        """Offsets in pixels of the grid, as rows or as beats."""
        return (lo, hi) if axis == ROWS else (lo // self._lanes, -(-hi // self._lanes))

    def _span(self, node: Node, axis: int) -> tuple[int, int]:
        """The least and greatest offset at which `node` reads its operands."""
        stride = self._stride(node, axis)
        match node.detail:
            case Shift(along, offset, border) if along == axis:
                lo, hi = reach(offset, border)
                return self._in_steps(axis, lo * stride, hi * stride)
            case Repeat(along) if along == axis:
                return self._in_steps(axis, -stride, 0)
            case Feedback(rows) if axis == ROWS:
                return rows * stride, 0
            case Feedback(_, columns):
                return self._in_steps(axis, columns * stride, columns * stride)
            case Reversed() if axis == ROWS:
                return 1, 1
            case Reduce(along) | Take(along) if axis == COLUMNS and along in self._folding.digit:
                return 1, 1  # Its result is ready for the next beat.
            case Serial() if axis == COLUMNS:
                return 1, 1
            case Scatter(ahead) if axis == COLUMNS:
                return ahead, ahead
        return 0, 0

    def _edge_ahead(self, node: Node, axis: int) -> int:
        """How far ahead the node must know the frame's edges and columns."""
        match node.detail:
            case Feedback(rows) if rows and axis == COLUMNS:
                return max(self._span(node, axis)[1], 0)
            case Feedback(lead=lead) if axis == COLUMNS:
                return self._in_steps(axis, 0, lead)[1]
            case Inside(along, int(offset)) if along == axis and offset > 0:
                last = offset * self._stride(node, axis) - 1
                far = axis == COLUMNS and offset > NEAR_EDGE
                return 0 if far else self._in_steps(axis, 0, last)[1]
            case Inside(_, Skew() as skew, anywhere=True) if axis == COLUMNS:
                return self._in_steps(axis, 0, max(skew.start, 0))[1]  # Tokens set out so early.
        return 0

    def _view_spans(self, view: View, axis: int) -> tuple[int, int, int]:
        """As `_span`, and then how far ahead the view must know the frame's edge."""
        stride, first = self._geometry.strides(view.extent)[axis], view.extent.before[axis]
        per_step = self._lanes if axis == COLUMNS else 1
        last, edge = (
            first + stride * (per_step - 1),
            view.extent.margin(axis) + stride * per_step - 1,
        )
        return first // per_step, last // per_step, edge // per_step

    def _reads(self, axis: int) -> Iterable[Read]:
        for node in self._geometry.extents:
            reads = [(each, *self._span(node, axis)) for each in node.operands]
            # These two keep their own pixels.
            if isinstance(node.detail, Square) and axis == ROWS:
                reads[0] = (node.operands[0], node.detail.ahead, node.detail.ahead)
            if isinstance(node.detail, Fetch) and axis == COLUMNS:
                reads[0] = (node.operands[0], self.fetched_ahead(node), self.fetched_ahead(node))
            if node.op in (Op.READ, Op.WRITE):  # A memory's read and its write have one lag.
                reads += [(each, 0, 0) for each in self._memories[node.detail] if each is not node]
            if not is_moved(node):
                yield from self._resolved(node, reads, axis)
        for view in self._views:
            span = self._view_spans(view, axis)[:2]
            yield from self._resolved(view, [(each, *span) for each in view.nodes], axis)

    def _resolved(
        self, reader: Node | View, reads: Iterable[tuple[Node, int, int]], axis: int
    ) -> Iterable[Read]:
        for source, lo, hi in dict.fromkeys(reads):
            while is_moved(source):
                near, far = self._span(source, axis)
                source, lo, hi = source.operands[0], lo + near, hi + far
            if source in self._geometry.extents:
                yield reader, source, lo, hi

    def _solve(self, axis: int) -> tuple[dict[Node | View, int], dict[Node, int]]:
        geometry, reads = self._geometry, list(self._reads(axis))
        earliest: dict[Node | View, int] = {n: self._edge_ahead(n, axis) for n in geometry.extents}
        earliest |= {view: self._view_spans(view, axis)[2] for view in self._views}
        waits = [read for read in reads if not (axis == COLUMNS and _reads_row_above(read[0]))]
        _relax(earliest, waits)
        for view in self._views:
            earliest[view] = max(earliest[each] for each in self._views if each.group == view.group)

        # The unknowns: each node's and view's lag, and then the lag of each node's last use.
        lag = {each: index for index, each in enumerate(earliest)}
        end = {node: len(lag) + index for index, node in enumerate(geometry.extents)}
        late = [*self._late] if axis == ROWS else []
        bounds: list[tuple[int, int | None]] = [
            (least, least if _is_fixed(each) and each not in late else None)
            for each, least in earliest.items()
        ]
        cost = np.ones(len(lag) + len(end))
        limits = [(lag[node], end[node], 0) for node in end]  # first - second <= third
        limits += [(lag[a], lag[b], 0) for a, b in pairwise([*late, *late[:1]]) if a is not b]
        limits += [(lag[each], lag[self._views[0]], 0) for each in late[:1]]
        for node, extent in geometry.extents.items():
            bits = node.bits * _BIT_OVER_EARLINESS // prod(geometry.strides(extent))
            bits *= not is_place(node)
            if isinstance(node.detail, Shift):
                # To hold a tap in place of its source would split a window's memory and borders.
                bits += bits // 8
            cost[end[node]] += bits
            cost[lag[node]] -= bits
        limits += [(lag[source], lag[reader], -hi) for reader, source, _, hi in waits]
        limits += [(lag[reader], end[source], lo) for reader, source, lo, _ in reads]

        found = minimise(dict(enumerate(cost)), limits, dict(enumerate(bounds)))
        assert found is not None
        return {k: found[i] for k, i in lag.items()}, {k: found[i] for k, i in end.items()}


def is_place(node: Node) -> bool:
    """Whether it tells only of the place in the frame, and so is worked out afresh at any lag."""
    return isinstance(node.detail, Coordinate | Inside)


def _is_fixed(each: Node | View) -> bool:
    return isinstance(each, View) or each.op is Op.INPUT or is_place(each)


def _reads_row_above(reader: Node | View) -> bool:
    return (
        isinstance(reader, Node) and isinstance(reader.detail, Feedback) and reader.detail.rows < 0
    )


def _relax(earliest: dict[Node | View, int], waits: Sequence[Read]) -> None:
    """Make each reader wait for its sources. Each round follows every path over one more loop."""
    taps = sum(isinstance(each, Node) and each.op in (Op.PREVIOUS, Op.READ) for each in earliest)
    for _ in range(taps + 1):
        for reader, source, _, hi in waits:
            earliest[reader] = max(earliest[reader], earliest[source] + hi)
        pending = (r for r, source, _, hi in waits if earliest[r] < earliest[source] + hi)
        if not (late := next(pending, None)):
            return
    assert isinstance(late, Node)
    raise SlowLoopError(
        "each reduction over a folded axis takes a beat, and this recurrence has too few; "
        "unroll that axis fully, or give the recurrence a longer distance",
        late.source,
    )
