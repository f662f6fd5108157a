"""Cuts a graph at each stage that keeps its own pace, such as a catalogue core.

What comes before the stage is one stencil and what comes after is another. Pixels that the later
one still needs wait beside the stage in a queue, which is off the chip if the stage holds frames.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from amaranth.hdl import Value
from amaranth.lib import data

from rasterloom.gen.attribution import charged
from rasterloom.gen.backends.amaranth.offchip import Need, OffChip
from rasterloom.gen.backends.amaranth.stencil import Schedule, stencil
from rasterloom.gen.ir import DatapathError, Expr, Record, from_leaves, leaves, symbols
from rasterloom.gen.ir.expr import narrow
from rasterloom.gen.ir.frames import Called, Stage
from rasterloom.gen.ir.graph import Node, Op, reachable, rewrite
from rasterloom.gen.ir.records import layout_of
from rasterloom.gen.ir.source import Source
from rasterloom.hdl.memory.pyramid import pass_settings
from rasterloom.hdl.stream.chain import Chain, output_of
from rasterloom.hdl.stream.layouts import largest
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.video import beats_of, lanes_of, pixel_of, video
from rasterloom.hdl.video.bypass import Bypass
from rasterloom.hdl.video.reduced import Reduced


def numbered(values: Sequence[Any]) -> Record:
    """A pixel in which each value keeps its own range."""
    return Record(**{f"n{index}": value for index, value in enumerate(values)})


def needs_of(roots: list[Node], level: int = 0) -> Iterator[Need]:
    """What `chained` keeps in off-chip memory for this graph."""
    while first := _first_call(roots):
        stage: Stage = first.detail.stage
        roots, aside = _cut(roots, stage)
        inner = needs_of([each.node for each in leaves(stage.result)], level + stage.level)
        own = [Need(stage, level)] if stage.passes else [*inner]
        yield from own
        if own and aside:
            yield Need(stage, level, layout_of(numbered(aside)))
        pixel = layout_of(Record(through=stage.result, aside=numbered(aside)))
        roots = _rejoined(roots, stage, aside, symbols(pixel, "pixel"))


def chained(
    outputs: Mapping[str, Any],
    layout: Any,
    *,
    settings: data.StructLayout,
    memory: OffChip | None = None,
    **options: Any,
) -> Chain:
    """As `stencil`, for a graph that may have stages. `memory` has a place for its `needs_of`."""
    stages: dict[str, Any] = {}
    roots = [leaf.node for leaf in leaves([*outputs.values()])]
    while first := _first_call(roots):
        stage: Stage = first.detail.stage
        if lanes_of(layout) > 1 and not stage.passes:
            message = f"{stage.name} takes one pixel at a time; do not --unroll x"
            raise DatapathError(message, first.source)
        roots, aside = _cut(roots, stage)
        operands = numbered([*map(Expr, first.operands)])
        through = symbols(pixel_of(layout), "pixel") if stage.level else operands
        before = {"": Record(through=through, aside=numbered(aside))}
        name = f"{stage.name}_{len(stages) // 2}"
        feeder = stages[f"to_{name}"] = stencil(before, layout, settings=settings, **options)
        block: Any
        if memory and stage.passes:
            engine = _engine(stage, lanes_of(layout), settings, options)
            block = memory.pyramid(stage, engine, settings)
        elif stage.level:
            shrink = stencil({"": operands}, layout, settings=settings, **options)
            block = _at_level(stage, shrink, options | {"memory": memory}, first.source)
        else:
            block = _circuit(stage, video(stage.pixel), settings, options | {"memory": memory})
        if block.rate.cycles_per_beat > 1:  # It is ready only once it has worked on a beat.
            queued = {"entry": Queue(block.i.payload.shape()), "block": block}
            block = Chain(queued, settings=block.settings.shape())
        stages[name] = Bypass(
            output_of(feeder),
            block,
            max_width=largest(settings["width"].shape),
            # The rows that a smaller image may wait for its blank line hold no pixels.
            idle_rows=(1 << stage.level) - 1,
            frames=memory and memory.queue(stage, settings),
        )
        _charge(stages[name].queue, first.source)
        layout = output_of(stages[name])
        roots = _rejoined(roots, stage, aside, symbols(pixel_of(layout), "pixel"))

    rebuilt = from_leaves(map(Expr, roots), like=[*outputs.values()])
    last = stencil(dict(zip(outputs, rebuilt, strict=True)), layout, settings=settings, **options)
    return Chain({**stages, "last": last}, settings=settings) if stages else last


def _first_call(roots: list[Node]) -> Node | None:
    return next((node for node in reachable(roots) if isinstance(node.detail, Called)), None)


def _engine(stage: Stage, lanes: int, settings: Any, options: Mapping[str, Any]) -> Chain:
    """One pass of a pyramid. Its size changes with the level, even where the core's is fixed."""
    assert stage.passes is not None
    times, state, smaller = stage.passes
    sides = {name: settings[name].shape for name in ("width", "height")}
    sizes = {n: range(beats_of(s[0], 1 << len(times) - 1), s[-1] + 1) for n, s in sides.items()}
    own = data.StructLayout({**settings.members, **sizes, **pass_settings(times).members})
    outputs = {"result": stage.result, **({"smaller": smaller} if smaller else {})}
    return stencil(outputs, video(stage.pixel, lanes), settings=own, late=state, **options)


def _circuit(stage: Stage, layout: Any, settings: Any, options: Mapping[str, Any]) -> Chain:
    own = {} if stage.lanes is None else {"schedule": Schedule(stage.lanes)}
    return chained({"": stage.result}, layout, settings=settings, **{**options, **own})


def _at_level(stage: Stage, shrink: Chain, options: Mapping[str, Any], call: Source) -> Chain:
    """The stage on the small images that `shrink` makes, with its results enlarged again."""
    factor, settings = 1 << stage.level, shrink.settings.shape()
    sides = {name: settings[name].shape for name in ("width", "height")}
    smaller = {
        n: range(beats_of(s[0], factor), beats_of(s[-1], factor) + 1) for n, s in sides.items()
    }
    own = data.StructLayout({**settings.members, **smaller})
    # Small rows come in one row of several, and are taken in one, but not in the same one.
    row = Queue(output_of(shrink), depth=smaller["width"][-1])
    circuit = _circuit(stage, output_of(shrink), own, options)
    block = Chain({"row": row, stage.name: circuit}, settings=own)
    reduced = Reduced(block, factor, settings=settings)
    for queue in (row, reduced.again):
        _charge(queue, call)
    return Chain({"shrink": shrink, "reduced": reduced}, settings=settings)


def _charge(queue: Queue | None, call: Source) -> None:
    """The words that wait for a stage are the cost of the line that calls it."""
    if queue:
        word: Any = Value.cast(queue.o.payload)
        word.src_loc = charged(word.src_loc, str(call))


def _cut(roots: list[Node], stage: Stage) -> tuple[list[Node], list[Expr]]:
    """The graph after the stage, and the inputs that it still needs."""

    def severed(node: Node, _: Node) -> Node:
        is_result = isinstance(node.detail, Called) and node.detail.stage is stage
        return Node(Op.INPUT, (), node.range, node.detail) if is_result else node

    roots = rewrite(roots, severed)
    inputs = (n for n in reachable(roots) if n.op is Op.INPUT and not isinstance(n.detail, Called))
    needed = {node.detail: Expr(node) for node in inputs}
    return roots, [*needed.values()]


def _rejoined(roots: list[Node], stage: Stage, aside: Sequence[Expr], pixel: Record) -> list[Node]:
    """The graph after the stage, with its inputs taken from `pixel`."""
    sources = {old.node.detail: new for old, new in zip(aside, leaves(pixel.aside), strict=True)}

    def joined(node: Node, _: Node) -> Node:
        if node.op is not Op.INPUT:
            return node
        is_result = isinstance(node.detail, Called)
        source = getattr(pixel.through, node.detail.field) if is_result else sources[node.detail]
        return narrow(source, node.range).node

    return rewrite(roots, joined)
