"""Rebuilds a graph of frames as a datapath, with lanes for a beat and buffers for its windows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from rasterloom.gen.ir import (
    Expr,
    Loop,
    Range,
    any_of,
    as_expr,
    divide_by,
    frames,
    maximum,
    pack,
    pick,
    recall,
    unpack,
    variable,
    where,
)
from rasterloom.gen.ir.along import Below, Index, Reduce, Skew, Slide, Stack, Take
from rasterloom.gen.ir.expr import apply, confine
from rasterloom.gen.ir.frames import COLUMNS, ROWS
from rasterloom.gen.ir.graph import Delay, Node, Op
from rasterloom.gen.ir.lanes import pack_lanes, unpack_lanes
from rasterloom.gen.ir.source import DatapathError, attributed_to
from rasterloom.gen.passes.alignment import NEAR_EDGE, Alignment, is_place
from rasterloom.gen.passes.geometry import Geometry, Pair
from rasterloom.gen.passes.lanes.axes import AlongAxes
from rasterloom.gen.passes.lanes.band import Band
from rasterloom.gen.passes.lanes.borders import Side
from rasterloom.gen.passes.lanes.line_buffer import LineBuffer, Reversal, Stream
from rasterloom.gen.passes.lanes.memories import DataMemory
from rasterloom.gen.passes.lanes.phases import Digits
from rasterloom.gen.passes.lanes.pixels import Values
from rasterloom.gen.passes.lanes.raster import Lag, Raster
from rasterloom.gen.passes.lanes.scatter import scatter
from rasterloom.gen.passes.lanes.serial import serial
from rasterloom.gen.passes.recurrences import loops, taps
from rasterloom.gen.passes.sharing import COMMUTATIVE

_Group = tuple[Lag, Pair, Digits, int]  # and the strides, the digits, and the beats read ahead


class _Part(NamedTuple):
    """So many `rows` of a node, which follow `after` those that other memories hold."""

    node: Node
    after: int
    rows: int


def rebuilt(node: Node, *operands: Expr) -> Expr:
    """`node` on other operands. Declared bounds need not hold off the frame, so go unchecked."""
    if not operands:
        return Expr(node)
    if node.op is Op.SELECT:
        return where(*operands)
    return apply(Op.NARROW if node.op is Op.WITHIN else node.op, operands, node.range, node.detail)


class Lanes:
    """The datapath for all but the per-frame nodes. `inputs` has each lane's, by name.

    Here a lane is one of a beat's pixels. Reading one is only wiring: see `PixelLanes`.
    """

    def __init__(
        self,
        geometry: Geometry,
        alignment: Alignment,
        raster: Raster,
        inputs: Sequence[Mapping[str, Expr]],
        *,
        strict: bool,
    ) -> None:
        self._geometry, self._alignment, self._lags = geometry, alignment, alignment.lags
        self._raster, self._inputs, self._strict = raster, inputs, strict
        recurrences = loops(geometry.nodes)
        looped = {node for loop in recurrences for node in loop}
        # Along a row, each pixel waits for another of its beat.
        serial = (loop for loop in recurrences if not all(tap.rows for tap in taps(loop)))
        self._serial = {node: number for number, loop in enumerate(serial) for node in loop}
        self._folding = raster.phases.folding
        self._axes = AlongAxes(raster.phases, looped, self._serial)
        self._still: dict[Node, Expr] = {}
        self._lanes: dict[Node, list[Expr]] = {}
        self._places: dict[object, Expr] = {}
        self._sides: dict[object, Side] = {}
        self._memories: dict[object, DataMemory] = {}
        self._bands: dict[Node, Band] = {}
        # Stand-ins for the values that recurrences read before they are built.
        self._fed_back: dict[tuple[Node, int], Node] = {}
        # For each node, the buffers that take over after so many of its rows.
        self._buffers: dict[Node, dict[int, tuple[LineBuffer, int]]] = defaultdict(dict)
        self._reversals: dict[Node, tuple[Reversal, int]] = {}

        buffered, reversed_ = self._make_buffers(), self._make_reversals()
        for node in geometry.nodes:
            with attributed_to(node.source):
                self._build(node)
        for (node, lane), wire in self._fed_back.items():
            wire.operands = (self.read(node, self._lags.get(node, Lag(0, 0)), lane).node,)
        for buffer, parts in buffered:
            with attributed_to(parts[0].node.source):
                buffer.write([self._entering(each) for each in parts])
        for nodes in reversed_:
            with attributed_to(nodes[0].source):
                rows = [self._all_lanes(n.operands[0], self._lags[n], dy=1) for n in nodes]
                self._reversals[nodes[0]][0].write(rows)

    def _make_buffers(self) -> list[tuple[LineBuffer, list[_Part]]]:
        """Streams that run in lockstep, such as a pixel's channels, share a memory.

        A stream that a chain reads goes from the memory of each step to that of the next. From one
        memory, every step's row would wait in flip-flops through all the steps before it.
        """
        kept = {n: rows for n, rows in self._alignment.rows.items() if rows and not is_place(n)}

        def key(node: Node, lag: Lag) -> _Group:
            early = self._alignment.read_ahead.get(node, 0)
            return lag, self._strides(node), self._own(node), early

        groups: dict[_Group, list[_Part]] = {key(n, self._lags[n]): [] for n in kept}
        for node, rows in kept.items():
            relays = self._alignment.relays.get(node, {}).items()
            lags = {0: self._lags[node]}
            lags |= {row: lag for row, lag in relays if row < rows and key(node, lag) in groups}
            for first, last in pairwise([*sorted(lags), rows]):
                groups[key(node, lags[first])].append(_Part(node, first, last - first))
        made = []
        loop_taps = (n for n in self._geometry.nodes if isinstance(n.detail, frames.Feedback))
        recurs = {tap.operands[0]: tap.source for tap in loop_taps if tap.detail.rows}
        for (lag, strides, own, early), parts in groups.items():
            nodes = [each.node for each in parts]
            streams = [
                self._stream(node, ceil(rows / strides[ROWS]))._replace(
                    behind=self._alignment.late_rows.get(node, ())
                )
                for node, _, rows in parts
            ]
            with attributed_to(nodes[0].source):
                buffer = LineBuffer(self._raster, lag, strides, streams, own=own, read_ahead=early)
            # The line that asks for the row above is not the one that reads it, in the step.
            if len(causes := {recurs.get(node) for node in nodes}) == 1 and (cause := causes.pop()):
                buffer.store.charge_to(cause)
            for index, each in enumerate(parts):
                self._buffers[each.node][each.after] = buffer, index
            made.append((buffer, parts))
        return made

    def _entering(self, part: _Part) -> Values:
        if not part.after:
            return self._lanes[part.node]
        lag = self._lags[part.node]
        return self._all_lanes(part.node, lag, dy=-part.after)

    def _make_reversals(self) -> list[list[Node]]:
        groups: dict[tuple[Lag, Digits], list[Node]] = defaultdict(list)
        for node in self._geometry.extents:
            if isinstance(node.detail, frames.Reversed):
                groups[self._lags[node], self._own(node)].append(node)
        for (lag, own), nodes in groups.items():
            with attributed_to(nodes[0].source):
                reversal = Reversal(self._raster, lag, [self._stream(n, 1) for n in nodes], own=own)
            self._reversals |= {node: (reversal, index) for index, node in enumerate(nodes)}
        return [*groups.values()]

    def read(self, node: Node, at: Lag, lane: int, dy: int = 0, dx: int = 0) -> Expr:
        """The node's value so many pixels of the grid away from the pixel in `lane` at lag `at`."""
        if node in self._still:
            return self._still[node]
        if frames.is_moved(node):
            by = node.detail.offset * self._strides(node)[node.detail.axis]
            dy, dx = (dy, dx + by) if node.detail.axis == COLUMNS else (dy + by, dx)
            return self.read(node.operands[0], at, lane, dy, dx)
        ahead, lane = divmod(lane + dx, self._raster.lanes)
        wanted = Lag(at.rows - dy, at.beats - ahead)
        if is_place(node):
            if (key := (node, wanted, lane)) not in self._places:
                self._places[key] = self._place(node, wanted, lane)
            return self._places[key]
        rows, beats = (a - b for a, b in zip(wanted, self._lags[node], strict=True))
        if rows:
            after = max(each for each in self._buffers[node] if each < rows)
            buffer, stream = self._buffers[node][after]
            rows = ceil((rows - after) / self._strides(node)[ROWS])
            value, beats = buffer.above(stream, rows, lane), beats + buffer.early(stream, rows)
        else:
            value = self._lanes[node][lane]
        return self._raster.earlier(value, beats, self._own(node))

    def _all_lanes(self, node: Node, at: Lag, *, dy: int = 0, beats: int = 0) -> list[Expr]:
        count = self._raster.lanes
        return [self.read(node, at, lane, dy, beats * count) for lane in range(count)]

    def _own(self, node: Node) -> Digits:
        return self._folding.digits(node.axes)

    def _stream(self, node: Node, rows: int) -> Stream:
        return Stream(node.range, self._folding.lane_axes(node.axes), rows)

    def _strides(self, node: Node) -> Pair:
        return self._geometry.strides(self._geometry.extents[node])

    def _build(self, node: Node) -> None:
        if node in self._geometry.per_frame or is_place(node) or frames.is_moved(node):
            return
        if node not in self._geometry.extents:
            [self._still[node]] = self._values(node, Lag(0, 0), range(1))
            return
        used = self._raster.lanes_on_grid(self._strides(node)[COLUMNS])
        values = self._values(node, self._lags[node], used)
        self._lanes[node] = [values[lane // used.step] for lane in range(self._raster.lanes)]

    def _values(self, node: Node, at: Lag, lanes: range) -> Values:
        raster, pixels = self._raster, self._raster.pixels
        if node.op is Op.INPUT:
            return pixels.adopt([self._inputs[lane][node.detail] for lane in lanes])
        if node.op in (Op.READ, Op.WRITE):
            return [self._access(node, at)]
        match node.detail:
            case frames.Shift() as shift:
                return self._tap(node, shift, at, lanes)
            case frames.Repeat(along):
                stride = self._strides(node)[along]
                own, before = (self._along(node, at, lanes, along, each) for each in (0, -stride))
                first = [raster.on_grid(at, along, 2 * stride, lane=lane) for lane in lanes]
                return pixels.map(where, first, own, before)
            case frames.Feedback() as tap:
                return [self._feedback(node, tap, at, lane) for lane in lanes]
            case frames.Reversed():
                reversal, stream = self._reversals[node]
                return reversal.read(stream)
            case frames.Coefficient(value):
                return [as_expr(value)]
            case frames.Size(along):
                return [_side(along, node.range)]
            case frames.Square() as square:
                return [self._square(node, square, at, lane) for lane in lanes]
            case frames.Fetch():
                return [self._fetch(node, at, lane) for lane in lanes]
            case frames.Serial():
                operands = [self.read(each, at, 0, 0, 1) for each in node.operands]
                return [serial(node, operands, raster.phases)]
            case frames.Scatter(ahead):
                if raster.lanes > 1 or self._geometry.input_stride > 1:
                    raise DatapathError(
                        "scatter() takes one pixel a beat; use no --unroll along x, "
                        "and no image larger than the inputs"
                    )
                moved, by, sent, wins = (self.read(n, at, 0, 0, ahead) for n in node.operands)
                sent &= raster.real(Lag(at.rows, at.beats - ahead))
                return [scatter(moved, ahead + by, sent=sent, overwrites=wins, step=raster.step)]
        return self._operation(node, at, lanes)

    def _access(self, node: Node, at: Lag) -> Expr:
        if self._strides(node) != (1, 1):
            raise DatapathError("a memory mixes with no larger image; leave upsample() out")
        operands = [self.read(each, at, 0) for each in node.operands]
        if node.op is Op.READ:
            self._memories[node.detail] = memory = DataMemory(node, self._raster, at)
            return memory.read(operands[0])
        return self._memories[node.detail].write(*operands)

    def _operation(self, node: Node, at: Lag, lanes: range) -> Values:
        detail, function = node.detail, rebuilt
        folded = isinstance(detail, Reduce | Take) and detail.axis in self._folding.digit
        dx = self._raster.lanes * folded
        operands = [[self.read(each, at, lane, 0, dx) for lane in lanes] for each in node.operands]
        if isinstance(detail, frames.Sample | frames.Anchor):
            return operands[0]
        if isinstance(detail, Index | Below | Stack | Slide | Reduce | Take):
            function = self._axes.value
        if not operands:
            return [function(node)]
        return self._raster.pixels.map(
            partial(function, node),
            *operands,
            kind=where if node.op is Op.SELECT else (node.op, node.range, detail),
            commutes=node.op in COMMUTATIVE,
            # A loop's lanes are taken to exchange values, which would slow an accumulator.
            singly=folded or isinstance(detail, Below) or node in self._serial,
        )

    def _along(self, node: Node, at: Lag, lanes: range, axis: int, offset: int) -> Values:
        """The node's operand, `offset` pixels of the grid along `axis`."""
        dy, dx = (0, offset) if axis else (offset, 0)
        return [self.read(node.operands[0], at, lane, dy, dx) for lane in lanes]

    def _at_edge(self, node: Node, at: Lag, lane: int, axis: int, sign: int, distance: int) -> Expr:
        """Whether the node's pixel so far to one side is the last of its frame on that side."""
        stride = self._strides(node)[axis]
        here = sign * distance * stride
        if sign < 0:
            return self._raster.edge(at, axis, sign, here, lane=lane)
        return self._raster.ends_among(at, axis, range(here, here + stride), lane=lane)

    def _tap(self, node: Node, shift: frames.Shift, at: Lag, lanes: range) -> Values:
        axis, sign = shift.axis, 1 if shift.offset > 0 else -1

        def held(distance: int) -> Values:
            return self._along(node, at, lanes, axis, sign * distance * self._strides(node)[axis])

        def at_edge(distance: int) -> Values:
            return [self._at_edge(node, at, lane, axis, sign, distance) for lane in lanes]

        side = Side(self._raster.pixels, held, at_edge)
        side = self._sides.setdefault((node.operands, at, axis, sign), side)
        return side.tap(abs(shift.offset), shift.border, shift.constant)

    def _feedback(self, node: Node, tap: frames.Feedback, at: Lag, lane: int) -> Expr:
        [source], (down, across) = node.operands, self._strides(node)
        if tap.rows or at.rows != self._lags.get(source, at).rows:
            return self.read(source, at, lane, tap.rows * down, tap.columns * across)
        ahead, lane = divmod(lane + tap.columns * across, self._raster.lanes)
        axes = self._folding.lane_axes(node.axes)
        wire = self._fed_back.setdefault((source, lane), Node(Op.NARROW, (), node.range, axes=axes))
        strict = self._strict and tap.strict
        if not (beats := at.beats - ahead - self._lags.get(source, at).beats):
            wire.detail = Delay(0, None, strict=True) if strict else wire.detail
            return Expr(wire)
        # One plain delay of all the cycles, so that the scheduler may spread the loop over them.
        loop = Loop(node.range, interval=beats * self._folding.phases, axes=axes, strict=strict)
        loop.close(Expr(wire))
        return loop.previous

    def _fetch(self, node: Node, at: Lag, lane: int) -> Expr:
        """From a ring of whole beats. If the offset has lanes, each has a ring."""
        (image, dx), count = node.operands, self._raster.lanes
        ahead, columns = self._alignment.fetched_ahead(node), self.read(dx, at, lane)
        behind = ahead * count - 1 - lane - columns * self._strides(node)[COLUMNS]
        beats = confine(divide_by(behind, count), Range(*(end // count for end in behind.range)))
        axes = () if self._folding.lane_axes(dx.axes) else self._folding.lane_axes(image.axes)
        newest = self._all_lanes(image, at, beats=ahead)[::-1]
        words = [pack_lanes(each, image.range, axes) if axes else each for each in newest]
        ranges = [words[0].range if axes else image.range] * count
        moves, when = self._raster.phases.period(self._own(image))
        held = unpack(recall(pack(words, ranges), (beats + 1) * moves, when=when), ranges)
        return unpack_lanes(pick(behind - beats * count, held), image.range, axes)

    def _square(self, node: Node, square: frames.Square, at: Lag, lane: int) -> Expr:
        image, rows, column = node.operands
        if node not in self._bands:
            newest = [self.read(image, at, n, square.ahead) for n in range(self._raster.lanes)]
            self._bands[node] = Band(
                self._raster, at, newest, rows=square.ahead - square.least, columns=column.range
            )
        above, x = square.ahead - self.read(rows, at, lane), self.read(column, at, lane)
        return pack(self._bands[node].square(above, x), [square.bounds] * 4)

    def _place(self, node: Node, at: Lag, lane: int) -> Expr:
        with attributed_to(node.source):
            match node.detail:
                case frames.Coordinate(axis):
                    return confine(self._coordinate(node, axis, at, lane), node.range)
                case frames.Inside(axis, int(offset)) if axis == ROWS or abs(offset) <= NEAR_EDGE:
                    at_edge = partial(self._at_edge, node, at, lane, axis, 1 if offset > 0 else -1)
                    return ~any_of([*map(at_edge, range(abs(offset)))])
            return self._inside_row(node, node.detail, at, lane)

    def _coordinate(self, node: Node, axis: int, at: Lag, lane: int) -> Expr:
        raster = self._raster
        on_grid = raster.column(at) * raster.lanes + lane if axis == COLUMNS else raster.row(at)
        return on_grid >> self._strides(node)[axis].bit_length() - 1

    def _inside_row(self, node: Node, inside: frames.Inside, at: Lag, lane: int) -> Expr:
        x, skew = self._coordinate(node, COLUMNS, at, lane), inside.offset
        width = frames.halved(_side(COLUMNS, self._raster.widths), inside.level)
        if not isinstance(skew, Skew):
            return x + skew < width if skew > 0 else x >= -skew
        # The positions whose step takes them no farther than the near edge, and than the far one.
        near, far = (width - 1 - x - skew.start, -1 - x - skew.start)
        if skew.step < 0:
            near, far = x + skew.start, x + skew.start - width
        if inside.anywhere:
            near = where(self._raster.real(at) & (x < width if lane else 1), near, -1)

        def up_to(columns: Expr) -> Expr:
            steps = divide_by(maximum(columns + abs(skew.step), 0), abs(skew.step))
            return self._axes.below(skew.axis, columns + 1 if abs(skew.step) == 1 else steps)

        return up_to(near) & ~up_to(far) if skew.start * skew.step < 0 else up_to(near)


def _side(axis: int, bounds: Range) -> Expr:
    return variable(f"settings.{('height', 'width')[axis]}", bounds, steady=True)
