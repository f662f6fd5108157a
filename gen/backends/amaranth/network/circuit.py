"""Makes a block of each step of a `Dataflow`, and wires them together."""

from collections import Counter
from collections.abc import Sequence
from math import prod
from typing import Any

from amaranth.hdl import Cat, Const, Value
from amaranth.lib import data, stream

from rasterloom.gen.backends.amaranth.chaining import chained, numbered
from rasterloom.gen.backends.amaranth.network import gather
from rasterloom.gen.backends.amaranth.network.accumulator import accumulator
from rasterloom.gen.backends.amaranth.network.layouts import flow_layout, pixel_for
from rasterloom.gen.backends.amaranth.offchip import OffChip
from rasterloom.gen.backends.amaranth.stencil import Schedule, stencil
from rasterloom.gen.ir import Expr, frames, leaves, symbols
from rasterloom.gen.ir.expr import narrow
from rasterloom.gen.ir.graph import Node, Op, rewrite
from rasterloom.gen.ir.links import Hold as HoldLink
from rasterloom.gen.ir.records import layout_of
from rasterloom.gen.ir.source import attributed_to
from rasterloom.gen.model.technology import Technology
from rasterloom.gen.passes.dataflow import Dataflow, Flow, Step
from rasterloom.gen.passes.network import INPUT_SIDES, Island
from rasterloom.gen.passes.once import Derived, folded, spare_cycles
from rasterloom.hdl.memory.banks import FrameDelay, FrameQueue
from rasterloom.hdl.network import Network
from rasterloom.hdl.network.blank import Blank
from rasterloom.hdl.network.branching import Fork, Join
from rasterloom.hdl.network.earlier import Gate, Hold, Remember, queue_for
from rasterloom.hdl.network.lanes import Deserialiser, Serialiser
from rasterloom.hdl.network.lists import ListEnd, Lister, Repeater
from rasterloom.hdl.stream.chain import Chain, output_of
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.stream.layouts import places
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.stream.skid import SkidBuffer
from rasterloom.hdl.video import VideoPort, pixel_of, video
from rasterloom.hdl.video.position import frame_ends

_SIDES = ("height", "width")
_BACKLOG = 500  # beats with items; a list that comes in several lanes leaves in one


class Builder:
    """For inputs that are video of `layout`, these `outputs`, and these `settings`.

    Attributes:
        network: the circuit.
        blocks: those of each step, in order.
    """

    def __init__(
        self,
        plan: Dataflow,
        layout: Any,
        outputs: Sequence[VideoPort],
        *,
        settings: data.StructLayout,
        technology: Technology,
        schedule: Schedule,
        memory: OffChip | None,
    ) -> None:
        self._plan, self._schedule, self._memory = plan, schedule, memory
        self._technology, self._ports = technology, {each.name: each for each in outputs}
        self.network = network = Network(layout, settings)
        self.blocks: dict[Step, list[Any]] = {step: [] for step in plan.steps}
        self._streams: dict[Flow, Any] = {plan.source: network.i}
        self._count = Counter[str]()
        self._shapes = dict(settings.members)
        self._values = {name: network.settings[name] for name, _ in settings}
        for side, name in zip(_SIDES, INPUT_SIDES, strict=True):
            self._define(name, self._shapes[side], self._values[side])

        self._derived = Derived(self._shapes)
        self._graphs = {s: self._graph(s) for s in plan.steps if s.kind == "island"}
        flows = (flow for step in plan.steps for flow in (*step.ins, *step.outs))
        self._sides = {flow: [*map(self._derived.side, flow.sides)] for flow in flows}
        self._derive()
        self._holds = {s.subject: self._declare(s) for s in plan.steps if s.kind == "hold"}
        self._late: list[tuple[Flow, Any]] = []
        for step in plan.steps:
            with attributed_to(self._source(step)):
                getattr(self, f"_{step.kind}")(step)
        for flow, sink in self._late:
            self._connect(self._streams[flow], sink)
        if self._holds or self._late:
            names = [*_SIDES, "memory_page", *(n.split(".")[1] for n in plan.network.sizing)]
            kept = (self._values[name] for name in names if name in self._values)
            network.places = [Value.cast(each) for each in kept if self._varies(each)]

    def _varies(self, value: Any) -> bool:
        [shape] = {self._shapes[n] for n, each in self._values.items() if each is value}
        return not isinstance(shape, range) or len(shape) > 1

    def _source(self, step: Step) -> Any:
        link = step.subject[0] if step.kind == "remember" else step.subject
        first = next(iter(self._plan.network.outputs.values())).nodes[0]
        return getattr(link, "source", first.source)

    def _define(self, name: str, shape: Any, value: Any) -> None:
        own = name.removeprefix("settings.")
        self._shapes[own], self._values[own] = shape, value

    def _graph(self, step: Step) -> tuple[list[Node], int]:
        """An island's roots, and the cycles of a beat."""
        island, [flow] = step.subject, step.ins
        roots = self._derived.taken_from([n for e in island.sinks for n in self._plan.values(e)])
        is_table = island.grid and island.grid.kind == "table"
        cycles = spare_cycles(self._plan.source.beats, flow.beats)
        return folded(roots, cycles) if is_table else (roots, 1)

    def _derive(self) -> None:
        """A datapath that works the derived settings out over and over."""
        if not (named := self._derived.nodes):
            return
        roots, phases = self._derived.graph()
        layout = video(pixel_for([]))
        block = stencil(
            {"": numbered([*map(Expr, roots)])},
            layout,
            settings=data.StructLayout(self._shapes | dict.fromkeys(_SIDES, range(1, 2))),
            technology=self._technology,
            schedule=Schedule(fold=phases),
        )
        self._add(None, "derived", block, [Const(1), Const(1)])
        self.network.wires += [block.i.valid.eq(1), block.i.p.edges.eq(-1), block.o.ready.eq(1)]
        self.network.settling_cycles = 2 * block.rate.cycles(block.latency + Latency(rows=1), 1)
        for (name, node), wire in zip(named.items(), places(block.o.p.pixels), strict=True):
            self._define(name, layout_of(Expr(node)), wire)

    def _add(self, step: Step | None, name: str, block: Any, sides: Sequence[Any] = ()) -> Any:
        """With the settings that it asks for, and these `sides` for its frames."""
        self.network.blocks[f"{name}_{self._count[name]}"] = block
        self._count[name] += 1
        if step:
            self.blocks[step].append(block)
        self._set(block, sides)
        return block

    def _set(self, block: Any, sides: Sequence[Any]) -> None:
        if hasattr(block, "settings"):
            values = self._values | dict(zip(_SIDES, sides, strict=False))
            wanted = (name for name, _ in block.settings.shape() if name in values)
            self.network.wires += [block.settings[name].eq(values[name]) for name in wanted]

    def _size(self, flow: Flow) -> tuple[data.StructLayout, list[Any]]:
        """The settings of a block that takes this flow, and the values of its sides."""
        shapes: dict[str, Any] = {}
        for name, side in zip(_SIDES, self._sides[flow], strict=True):
            lo, hi = side.range
            if side.constant is None:  # The inputs' may have a least size.
                known = self._shapes[side.node.detail.split(".")[1]]
                lo = max(lo, known[0]) if isinstance(known, range) else lo
            shapes[name] = range(1 if flow.is_list and name == "height" else lo, hi + 1)
        values = [
            Const(e.constant) if e.constant else self._values[e.node.detail.split(".")[1]]
            for e in self._sides[flow]
        ]
        return data.StructLayout(self._shapes | shapes), values

    def _connect(self, source: Any, sink: Any, picks: Sequence[int | Const] | None = None) -> None:
        """Field by field, in order or as `picks` number them."""
        wires = self.network.wires
        wires += [sink.valid.eq(source.valid), source.ready.eq(sink.ready)]
        wires += [sink.p.edges.eq(source.p.edges), sink.p.last_lane.eq(source.p.last_lane)]
        for given, taken in zip(source.p.pixels, sink.p.pixels, strict=True):
            fields = places(given)
            if picks is not None:
                fields = [fields[each] if isinstance(each, int) else each for each in picks]
            wires += [a.eq(b) for a, b in zip(places(taken), fields, strict=True)]

    def _through(self, step: Step, *blocks: Any) -> None:
        """The step's first input goes through these in turn, to its output."""
        source = self._streams[step.ins[0]]
        for block in blocks:
            self._connect(source, block.i)
            source = block.o
        self._streams[step.outs[0]] = source

    def _blank(self, step: Step) -> None:
        [out], wires = step.outs, self.network.wires
        block = self._add(step, "blank", Blank(flow_layout(out), out.largest))
        height, width = self._size(out)[1]
        wires += [block.height.eq(height), block.width.eq(width)]
        wires.append(block.start.eq(self.network.start))
        self._streams[out] = block.o

    def _fork(self, step: Step) -> None:
        block = self._add(step, "fork", Fork(flow_layout(step.ins[0]), [None] * len(step.outs)))
        self._connect(self._streams[step.ins[0]], block.i)
        self._streams |= zip(step.outs, block.branches, strict=True)
        if not step.outs:
            self.network.finished.append(frame_ends(block.i))

    def _join(self, step: Step) -> None:
        block = self._add(step, "join", Join([*map(flow_layout, step.ins)]))
        for flow, sink in zip(step.ins, block.sources, strict=True):
            self._connect(self._streams[flow], sink)
        self._skidded(step, block.o)

    def _skidded(self, step: Step, source: Any) -> None:
        skid = self._add(step, "skid", SkidBuffer(source.payload.shape()))
        self._connect(source, skid.i)
        self._streams[step.outs[0]] = skid.o

    def _relane(self, step: Step) -> None:
        layout, lanes = flow_layout(step.ins[0]), step.outs[0].lanes
        block = Serialiser(layout) if lanes == 1 else Deserialiser(layout, lanes)
        self._through(step, self._add(step, "lanes", block))

    def _place(self, step: Step) -> tuple[Any, dict[str, Any], list[Any]]:
        """The plane of a store in memory, its keywords, and the values of its sides."""
        assert self._memory
        plane, offset = self._memory.plane(step)
        settings, sides = self._size(step.ins[-1])
        own = data.StructLayout({n: settings[n].shape for n in (*_SIDES, "memory_page")})
        return plane, {"settings": own, "offset": offset}, sides

    def _stored(self, store: Any) -> Any:
        assert self._memory
        self._memory.stores.append(store)
        return store

    def _buffer(self, step: Step) -> None:
        if step.off_chip:
            plane, place, sides = self._place(step)
            block = self._add(step, "buffer", self._stored(FrameQueue(plane, **place)), sides)
        else:
            block = self._add(
                step, "buffer", Queue(flow_layout(step.ins[0]), depth=step.ins[0].beats)
            )
        self._through(step, block)

    def _remember(self, step: Step) -> None:
        now, kept = step.ins
        if step.off_chip:
            plane, place, sides = self._place(step)
            self._set(store := self._stored(FrameDelay(plane, **place)), sides)
        else:
            store = queue_for(flow_layout(kept), step.frames * kept.beats)
        block = self._add(step, "remember", Remember(flow_layout(now), flow_layout(kept), store))
        self._connect(self._streams[now], block.i)
        self._late.append((kept, block.kept))
        self.network.wires.append(block.forget.eq(self.network.forget))
        self.network.finished.append(block.stored)
        self._skidded(step, block.o)

    def _readers(self, link: HoldLink) -> list[Island]:
        network = self._plan.network
        return [each for each in network.islands if link in network.earlier(each)]

    def _declare(self, step: Step) -> tuple[Hold, Any, Any]:
        """A hold's block, before its readers are built, and the bits that are left for them."""
        link, readers = step.subject, self._readers(step.subject)
        ranges = link.fields or [each.range for each in link.results[1:]]
        outputs = sum(len(each.sinks) for each in readers)
        pixel = data.StructLayout({f"n{n}": each.shape for n, each in enumerate(ranges)})
        block = Hold(video(pixel), cells=link.cells, readers=len(readers), outputs=outputs)
        for result, wire in zip(link.results, [block.known, *places(block.value)], strict=False):
            if result.constant is None:
                self._define(result.node.detail, layout_of(result), wire)
        if link.cells:
            fields = {"write": 1, "index": len(block.index), "value": pixel.size}
            port = Cat(block.write, block.index, block.value)
            self._define(link.table, data.StructLayout(fields), port)
        return block, iter(zip(block.ready, block.opened, strict=True)), iter(block.left)

    def _hold(self, step: Step) -> None:
        block = self._add(step, "hold", self._holds[step.subject][0])
        self._connect(self._streams[step.ins[0]], block.i)
        self.network.wires.append(block.forget.eq(self.network.forget))
        self.network.finished.append(block.stored)

    def _held(self, island: Island) -> list[tuple[Hold, Any, Any]]:
        return [self._holds[e] for e in self._plan.network.earlier(island) if e in self._holds]

    def _gate(self, step: Step) -> None:
        block = self._add(step, "gate", Gate(flow_layout(step.ins[0])))
        ready, opened = zip(*(next(e) for _, e, _ in self._held(step.subject)), strict=True)
        self.network.wires.append(block.may_open.eq(Cat(ready).all()))
        self.network.wires += [each.eq(block.opened) for each in opened]
        self._through(step, block)

    def _pick(self, step: Step) -> None:
        [flow], [out] = step.ins, step.outs
        picks = [
            flow.names.index(each.detail) if each.op is Op.INPUT else Const(each.range.lo)
            for each in step.passed
        ]
        self._streams[out] = picked = stream.Signature(flow_layout(out)).create(path=("picked",))
        self._connect(self._streams[flow], picked, picks or None)

    def _island(self, step: Step) -> None:
        [flow], (roots, phases) = step.ins, self._graphs[step]
        layout, (settings, sides) = flow_layout(flow), self._size(flow)
        inputs = dict(zip(flow.names, leaves(symbols(pixel_of(layout), "pixel")), strict=True))

        def renamed(node: Node, _: Node) -> Node:
            return narrow(inputs[node.detail], node.range).node if node.op is Op.INPUT else node

        values = map(Expr, rewrite(roots, renamed))
        outputs = {
            f"out{n}": numbered([next(values) for _ in each.ranges])
            for n, each in enumerate(step.outs)
        }
        lanes, fold, strict = self._schedule
        block = chained(
            outputs,
            layout,
            settings=settings,
            technology=self._technology,
            schedule=Schedule({**lanes, "x": flow.lanes}, max(fold, phases), strict),
            memory=self._memory,
        )
        self._connect(self._streams[flow], self._add(step, "island", block, sides).i)
        branches = [block.o]
        if len(outputs) > 1:
            fork = self._add(step, "fork", Fork(output_of(block), [*outputs]))
            self.network.wires += [fork.i.payload.eq(block.o.payload)]
            self.network.wires += [fork.i.valid.eq(block.o.valid), block.o.ready.eq(fork.i.ready)]
            branches = fork.branches
        self._streams |= zip(step.outs, branches, strict=True)
        for _, _, left in self._held(step.subject):
            for name in outputs:
                beat = block.o.p[name] if len(outputs) > 1 else block.o.p
                ends = block.o.valid & block.o.ready & beat.edges.right & beat.edges.bottom
                self.network.wires.append(next(left).eq(ends & (beat.keep if branches[1:] else 1)))

    def _accumulate(self, step: Step) -> None:
        stages = accumulator(step.subject, flow_layout(step.ins[0]), self._technology)
        block = Chain(stages, settings=data.StructLayout({}))
        self._through(step, self._add(step, "table", block))

    def _list(self, step: Step) -> None:
        [flow], link, columns = step.ins, step.subject, step.outs[0].largest[1]
        backlog = min(_BACKLOG, flow.beats) if flow.lanes > 1 else 0
        blocks: dict[str, Any] = {
            "list": Lister(flow_layout(flow), limit=link.limit, backlog=backlog)
        }
        items = output_of(blocks["list"])
        if step.frames:
            blocks["items"] = Queue(items, depth=min(link.limit, prod(flow.largest)) + 1)
        if columns > 1:
            blocks["repeat"] = Repeater(items, columns)
        self._through(step, *(self._add(step, *each) for each in blocks.items()))

    def _gather(self, step: Step) -> None:
        (asked, stored), link, kept = step.ins, step.subject, self._streams[step.ins[1]]
        if step.off_chip:
            plane, place, sides = self._place(step)
            if link.square:
                kept = self._with_squares(step, kept)
            cache = gather.cached(link, plane, flow_layout(asked), self._technology, **place)
            block = self._add(step, "cache", self._stored(cache), sides)
            self._connect(self._streams[asked], block.asked)
            self._connect(kept, block.i)
            self._streams[step.outs[0]] = block.o
        else:
            layouts = flow_layout(asked), flow_layout(stored)
            block, rams = gather.on_chip(link, stored, *layouts, self._technology)
            chain = Chain({"sequencer": block, "rams": rams}, settings=data.StructLayout({}))
            self._connect(kept, block.kept)
            self._through(step, self._add(step, "store", chain))
        self.network.finished.append(block.stored)

    def _with_squares(self, step: Step, source: Any) -> Any:
        layout, (settings, sides) = flow_layout(step.ins[1]), self._size(step.ins[1])
        values = leaves(symbols(pixel_of(layout), "pixel"))
        squares = [frames.window(each, (0, 1), (0, 1), "replicate") for each in values]
        outputs = {"": numbered(leaves(squares))}
        block = stencil(outputs, layout, settings=settings, technology=self._technology)
        self._connect(source, self._add(step, "squares", block, sides).i)
        return block.o

    def _port(self, step: Step) -> None:
        port, source = self._ports[step.subject], self._streams[step.ins[0]]
        if port.limit:
            block = self._add(step, "marker", ListEnd(port.pixel))
            self._connect(source, block.i)
            self.network.outputs.append(block.o)
        else:
            sink = stream.Signature(video(port.pixel, port.lanes)).create(path=(port.name,))
            self._connect(source, sink)
            self.network.outputs.append(sink)
