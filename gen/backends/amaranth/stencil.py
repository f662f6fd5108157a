"""Compiles a graph of frames into a raster sequencer and one statically scheduled datapath.

With a single stream through it, branches that meet again cannot deadlock.
"""

from collections.abc import Mapping
from math import ceil, prod
from typing import Any, NamedTuple

from amaranth.hdl import Signal
from amaranth.lib import data

from rasterloom.gen.backends.amaranth.pipeline import Kept, Pipeline
from rasterloom.gen.errors import InputError
from rasterloom.gen.ir import (
    Expr,
    Record,
    any_of,
    as_expr,
    from_leaves,
    leaves,
    total,
    where,
)
from rasterloom.gen.ir.along import Slide
from rasterloom.gen.ir.expr import narrow
from rasterloom.gen.ir.frames import COLUMNS, ROWS, FrameSum, Ranked
from rasterloom.gen.ir.graph import Node, Op
from rasterloom.gen.ir.limits import MOST_OPERATIONS
from rasterloom.gen.ir.records import range_of
from rasterloom.gen.ir.source import attributed_to
from rasterloom.gen.model.technology import Technology
from rasterloom.gen.passes.alignment import Alignment, View
from rasterloom.gen.passes.folding import Folding
from rasterloom.gen.passes.geometry import Extent, Geometry
from rasterloom.gen.passes.lanes.memories import clearing_beats
from rasterloom.gen.passes.lanes.raster import Raster
from rasterloom.gen.passes.lanes.sinks import Picture, frame_sum, picture, ranking
from rasterloom.gen.passes.lanes.unrolling import Lanes, rebuilt
from rasterloom.gen.passes.order import simplified
from rasterloom.gen.passes.registers import multiplex_registers
from rasterloom.gen.passes.runs import Build
from rasterloom.hdl.stream.chain import Chain, output_of
from rasterloom.hdl.stream.latency import Latency, Rate
from rasterloom.hdl.stream.layouts import wires
from rasterloom.hdl.video import beats_of, lanes_of, pixel_of
from rasterloom.hdl.video.framing import Framer
from rasterloom.hdl.video.late import LateJoin
from rasterloom.hdl.video.sequencer import RasterSequencer, sequenced
from rasterloom.hdl.video.stretch import Stretch

MOST_PHASES = 1 << 16
_REDUCED = "per frame"


class Schedule(NamedTuple):
    """The `lanes` of axes by name, the cycles to `fold` sums over, and `Feedback`'s `strict`."""

    lanes: Mapping[str, int] = {}
    fold: int = 1
    strict: bool = False


def stencil(
    outputs: Mapping[str, Any],
    layout: Any,
    *,
    settings: data.StructLayout,
    technology: Technology,
    schedule: Schedule = Schedule(),  # noqa: B008
    late: Any = None,
) -> Chain:
    """A block that takes video of `layout`, and gives `outputs` as `Shell` describes.

    Each output is a nested value, made from the `symbols` of the "pixel" and of the "settings".
    Any `late` pixel is the symbol "late". It comes in through the stage of that name, as many rows
    after the others as saves the most line buffers.
    """
    widths, heights = (range_of(settings[side].shape) for side in ("width", "height"))
    longest = beats_of(widths.hi, lanes_of(layout))
    build = Build(schedule.lanes, longest, (heights.lo, widths.lo), technology)
    program = _Program(outputs, layout, settings, schedule, (heights.hi, widths.hi), late, build)
    phases, lanes, early = program.folding.phases, lanes_of(layout), program.read_ahead
    stages: dict[str, Any] = {}
    stretch = program.geometry.input_stride
    # A recurrence reads the row above so many beats early, and a line must be longer than that.
    shortest = beats_of(widths.lo * stretch, lanes)
    padded = early + 1 if shortest <= early else 0
    for doubling in range(stretch.bit_length() - 1):
        stages[f"stretch_{doubling}"] = Stretch(layout, max_width=widths.hi << doubling)

    beats = sequenced(
        layout,
        max_width=widths.hi * stretch,
        phases=phases,
        grid=program.geometry.grid,
        padded=padded,
    )
    joins = {"late": LateJoin(beats, late, rows=program.skew)} if late else {}
    whole = output_of(joins["late"]) if late else beats
    burst = phases if program.looks_ahead else 1
    # What belongs to no operation, such as the output's edges, goes to the line of the result.
    with attributed_to(leaves([*outputs.values()])[0].node.source._replace(variable="output")):
        pipeline = Pipeline(
            program.datapath, whole, technology=technology, settings=settings, burst=burst
        )
    pipeline.traced = [each.node for each in leaves([*outputs.values()])]
    # Between the write of a line buffer's word and its read lie the line's other beats.
    wait, others = pipeline.bubbles(), max(shortest - early - 1, 0)
    stages["sequencer"] = sequencer = RasterSequencer(
        layout,
        beats,
        lag=program.lag,
        full_rate_width=(ceil(wait / phases) + early) * lanes // stretch + 1,
        bubbles=max(ceil((wait - others * phases) / (others + 1)), 0),
        # The pause between two frames would otherwise cost a slow datapath a blank line.
        flush_timeout=Framer.RESTART_CYCLES * (phases > 1),
        widths=range(widths.lo, widths.hi + 1),
        padded=padded,
        gap=clearing_beats(program.geometry.nodes),
    )
    chain = Chain({**stages, **joins, "datapath": pipeline}, settings=settings)
    chain.rate = Rate(
        pixels_per_beat=sequencer.rate.pixels_per_beat,
        cycles_per_beat=sequencer.rate.cycles_per_beat * stretch**2,
        full_rate_width=sequencer.rate.full_rate_width,
        narrow_cycles_per_beat=sequencer.rate.narrow_cycles_per_beat * stretch**2,
    )
    return chain


def _require_size(geometry: Geometry, folding: Folding, lanes: int) -> None:
    if folding.phases > MOST_PHASES:
        raise InputError(
            f"a beat would take {folding.phases:,} cycles, and {MOST_PHASES:,} is the limit; "
            "use more --unroll, or less --fold"
        )
    each = sum(prod(map(folding.lanes, node.axes)) for node in geometry.extents)
    if (operations := each * lanes) > MOST_OPERATIONS:
        raise InputError(
            f"the circuit would have {operations:,} operations, and {MOST_OPERATIONS:,} is the "
            "limit; use less --unroll, more --fold, or a smaller window"
        )


class _Program:
    """The passes, in order."""

    def __init__(
        self,
        outputs: Mapping[str, Any],
        layout: Any,
        settings: data.StructLayout,
        schedule: Schedule,
        size: tuple[int, int],
        late: Any,
        build: Build,
    ) -> None:
        self._outputs, self._size, self._strict = outputs, size, schedule.strict
        self._late = [*wires(Signal(late), "late")] if late else []
        self._inputs = [*wires(Signal(pixel_of(layout)), "pixel"), *self._late]
        roots = [leaf.node for each in outputs.values() for leaf in leaves(each)]
        roots = multiplex_registers(roots, settings)
        roots = simplified(roots, build, schedule.fold)
        self.geometry = geometry = Geometry(roots)
        for node in reversed(geometry.nodes):
            for each in node.operands:
                if each.op is Op.INPUT:  # Its line buffer is written where it is first used.
                    each.source = node.source
        self.folding = folding = Folding(geometry.nodes, schedule.lanes, least=schedule.fold)
        _require_size(geometry, folding, lanes_of(layout))
        slides = (node.detail for node in geometry.nodes if isinstance(node.detail, Slide))
        self.looks_ahead = any(each.offset > 0 and each.axis in folding.digit for each in slides)

        remaining = iter(roots)
        self._roots = {
            name: [next(remaining) for _ in leaves(each)] for name, each in outputs.items()
        }
        self._views: dict[object, View] = {}
        for name, nodes in self._roots.items():
            if geometry.per_frame.isdisjoint(nodes):
                extent = geometry.extent_of(nodes) or Extent()
                # Outputs of one size stay in lockstep, so that a consumer may wait for all of them.
                self._views[name] = View(nodes, extent, group=extent.levels)
        for node in geometry.nodes:
            if isinstance(node.detail, FrameSum | Ranked):
                extent = geometry.extent_of(node.operands) or Extent()
                self._views[node.operands] = View(node.operands, extent, group=_REDUCED)

        views = list(self._views.values())
        arriving = [n for n in geometry.nodes if n.op is Op.INPUT and n.detail in self._late]
        self._alignment = Alignment(geometry, folding, views, lanes_of(layout), arriving)
        self.skew = self._alignment.skew
        self.read_ahead = max(self._alignment.read_ahead.values(), default=0)
        rows, beats = (
            max(self._alignment.lags[v][axis] for v in views) for axis in (ROWS, COLUMNS)
        )
        self.lag = Latency(rows=rows, beats=beats)

    def datapath(self, beat: Record, settings: Record) -> Kept:
        raster = Raster(
            beat, max_height=self._size[ROWS] * self.geometry.input_stride, folding=self.folding
        )
        arrived = zip(beat.pixels, beat.late, strict=True) if self._late else beat.pixels
        inputs = [dict(zip(self._inputs, leaves(pixel), strict=True)) for pixel in arrived]
        lanes = Lanes(self.geometry, self._alignment, raster, inputs, strict=self._strict)
        pictures = {
            key: picture(
                view, self._alignment.lags[view], self.geometry.strides(view.extent), raster, lanes
            )
            for key, view in self._views.items()
        }
        pictures |= self._reduced(pictures, raster, lanes)

        beats = {}
        for name, like in self._outputs.items():
            image = pictures[name]
            pixels = [
                from_leaves((where(used, each, 0) for each in values), like=like)
                for used, values in zip(image.used, image.values, strict=True)
            ]
            beats[name] = Record(pixels=pixels, edges=image.edges, last_lane=total(image.used[1:]))
        if len(beats) == 1:
            return Kept(beats[name], when=pictures[name].keep)
        kept = {
            name: Record(**vars(each), keep=pictures[name].keep) for name, each in beats.items()
        }
        return Kept(Record(**kept), when=any_of([each.keep for each in kept.values()]))

    def _reduced(
        self, pictures: Mapping[object, Picture], raster: Raster, lanes: Lanes
    ) -> dict[object, Picture]:
        """The outputs that have one pixel a frame. It leaves when the whole frame has passed."""
        reduced = [view for view in self._views.values() if view.group == _REDUCED]
        if not reduced:
            return {}
        at = self._alignment.lags[reduced[0]]
        values: dict[Node, Expr] = {}
        rankings: dict[object, list[list[Expr]]] = {}

        def value(node: Node) -> Expr:
            return values[node] if node in values else lanes.read(node, at, 0)

        for node in (each for each in self.geometry.nodes if each in self.geometry.per_frame):
            with attributed_to(node.source):
                match node.detail:
                    case FrameSum():
                        values[node] = frame_sum(pictures[node.operands], node.range)
                    case Ranked(count, largest, place, field):
                        if (key := (node.operands, count, largest)) not in rankings:
                            size = self._views[node.operands].extent.size(*self._size)
                            rankings[key] = ranking(
                                pictures[node.operands], node.detail, size, raster
                            )
                        values[node] = narrow(
                            rankings[key][place][field].wrap_to(node.range), node.range
                        )
                    case _:
                        values[node] = rebuilt(node, *map(value, node.operands))

        ends = raster.step & raster.real(at) & raster.edge(at, ROWS, 1)
        ends &= raster.ends_among(at, COLUMNS, range(raster.lanes))
        edges = Record(left=1, right=1, top=1, bottom=1)
        return {
            name: Picture(ends, edges, [as_expr(1)], [[value(each) for each in nodes]])
            for name, nodes in self._roots.items()
            if name not in self._views
        }
