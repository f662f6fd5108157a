"""Plans the blocks and streams that join a network's islands.

    inputs --> fork --> island --> accumulate --> island --> hold
                 |                                            : settings
                 +----> gate --> island --> port  <...........:

No plan can deadlock. Streams that have shared a fork hold each other up, so where one of them must
wait for another, it first passes a buffer for a whole frame.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from rasterloom.gen.ir import DatapathError, Expr, Range, as_expr
from rasterloom.gen.ir.frames import WHOLE, Anchor, is_list, sides
from rasterloom.gen.ir.graph import Node, Op, reachable
from rasterloom.gen.ir.links import (
    INPUTS,
    Accumulation,
    FrameDelay,
    Gather,
    Hold,
    Link,
    Listing,
    Sent,
    Summary,
    source_of,
)
from rasterloom.gen.passes.geometry import Pair
from rasterloom.gen.passes.network import Island, Network
from rasterloom.hdl.video import beats_of

_Routing: TypeAlias = Literal["blank", "fork", "join", "relane", "buffer", "gate", "pick", "port"]
Kind: TypeAlias = _Routing | Literal["island", "accumulate", "list", "gather", "remember", "hold"]


@dataclass(frozen=True, eq=False)
class Flow:
    """A stream of frames with these `sides`, whose pixels have a number in each of the `ranges`.

    Attributes:
        names: those that the numbers have as inputs of a graph, if they are a source's.
        origins: the nearest blocks before it that can wait with a whole frame, by name.
        forks: those origins whose other streams it holds up while it is not taken.
        is_free: it needs nothing of the frame that is coming in.
    """

    ranges: Sequence[Range]
    lanes: int
    sides: Sequence[Expr]
    names: Sequence[str] = ()
    origins: frozenset[str] = frozenset()
    forks: frozenset[str] = frozenset()
    is_free: bool = False
    is_list: bool = False

    @property
    def largest(self) -> Pair:
        return self.sides[0].range.hi, self.sides[1].range.hi

    @property
    def beats(self) -> int:
        return self.largest[0] * beats_of(self.largest[1], self.lanes)

    @property
    def bits(self) -> int:
        """Of its largest frame."""
        return self.beats * self.lanes * sum(each.width for each in self.ranges)

    def forked(self) -> "Flow":
        return replace(self, forks=self.origins)

    def decoupled(self, name: str) -> "Flow":
        """As it leaves a block that takes a whole frame, whatever follows."""
        return replace(self, origins=frozenset([name]), forks=frozenset())


@dataclass(eq=False)
class Step:
    """One block, which stands for its `subject`: an island, a link or an output's name.

    It may keep some `frames` of its last input, `off_chip` or not.
    """

    kind: Kind
    ins: list[Flow]
    outs: list[Flow]
    subject: Any = None
    frames: int = 0
    off_chip: bool = False
    passed: Sequence[Node] = field(default_factory=list)  # what a `pick` passes on, unless all


class Dataflow:
    """For `inputs` of so many `lanes`, in frames up to the `largest`.

    A store of over `on_chip` bits lies in off-chip memory.

    Attributes:
        steps: each after those that feed it, but for what a `remember` is given last.
    """

    def __init__(
        self, network: Network, inputs: Sequence[Expr], lanes: int, largest: Pair, on_chip: float
    ) -> None:
        self.network, self._lanes, self._largest, self._on_chip = network, lanes, largest, on_chip
        self.steps: list[Step] = []
        self._direct = {each: self._direct_sources(each) for each in network.islands}
        self._carried = self._through_gathers()
        self._offered: dict[object, Iterator[Flow]] = {}
        self.source = self._flow(inputs, Anchor(0, WHOLE), lanes).decoupled(INPUTS)
        self._offer_source(INPUTS, self.source)

        links = [*network.links.values()]
        pending = [each for each in links if not isinstance(each, FrameDelay | Hold)]
        for island in network.islands:
            self._island(island)
            for link in [e for e in pending if all(root in self._offered for root in e.roots)]:
                pending.remove(link)
                self._offer_source(link.name, self._link(link))
        for step in [each for each in self.steps if each.kind == "remember"]:
            self._close(step)
        for hold in (each for each in links if isinstance(each, Hold)):
            self._hold(hold)
        for name, sent in network.outputs.items():
            self._add("port", [self._in_lanes(self._take(sent), self._usual(sent))], [], name)

    def _direct_sources(self, island: Island) -> list[str]:
        """Those that do not come through one of its gathers."""
        network, links = self.network, map(self.network.links.get, island.sources)
        asking = (network.island_of[each.asked] for each in links if isinstance(each, Gather))
        return sorted(island.sources.difference(*(each.sources for each in asking)))

    def _through_gathers(self) -> dict[Sent, list[Node]]:
        """The inputs that go along with each gather's requests, for the islands after it."""
        network, carried = self.network, dict[Sent, dict[str, Node]]()
        for island in reversed(network.islands):
            needed = [node for node in reachable(island.roots) if node.op is Op.INPUT]
            needed += (node for sink in island.sinks for node in carried.get(sink, {}).values())
            for link in map(network.links.get, self._direct[island]):
                if isinstance(link, Gather):
                    before = network.island_of[link.asked].sources
                    own = {n.detail: n for n in needed if source_of(n.detail) in before}
                    carried[link.asked] = carried.get(link.asked, {}) | own
        return {sent: [*nodes.values()] for sent, nodes in carried.items()}

    def values(self, sink: Sent) -> list[Node]:
        """All that an island sends there."""
        return sink.nodes + self._carried.get(sink, [])

    def _usual(self, sent: Sent | Island) -> int:
        """Tables, lists and the results of a frame have one lane."""
        is_image = not sent.grid or sent.grid.kind == "image"
        return self._lanes if is_image and (isinstance(sent, Island) or sent.anchor) else 1

    def _flow(self, values: Sequence[Expr], anchor: Anchor | None, lanes: int) -> Flow:
        size = sides(anchor, self._largest) if anchor else [as_expr(1)] * 2
        names = [each.node.detail for each in values if each.node.op is Op.INPUT]
        listed = is_list(anchor.grid if anchor else None)
        return Flow([each.range for each in values], lanes, size, names, is_list=listed)

    def _add(self, kind: Kind, ins: list[Flow], outs: list[Flow], *rest: Any, **more: Any) -> Step:
        self.steps.append(step := Step(kind, ins, outs, *rest, **more))
        return step

    def _offer(self, key: object, flow: Flow, takers: int) -> None:
        flows = [flow]
        if takers != 1:
            flows = self._add("fork", flows, [flow.forked() for _ in range(takers)]).outs
        self._offered[key] = iter(flows)

    def _offer_source(self, name: str, flow: Flow) -> None:
        self._offer(name, flow, sum(name in each for each in self._direct.values()))

    def _take(self, key: object) -> Flow:
        return next(self._offered[key])

    def _takers(self, sink: Sent) -> int:
        """Each island that reads a frame's delay has one of its own."""
        network = self.network
        links = [each for each in network.links.values() if sink in each.roots]
        delays = (link for each in network.islands for link in network.earlier(each))
        return (
            [*network.outputs.values()].count(sink)
            + sum(not isinstance(each, FrameDelay) for each in links)
            + sum(isinstance(each, FrameDelay) and each in links for each in delays)
        )

    def _in_lanes(self, flow: Flow, lanes: int) -> Flow:
        if flow.lanes == lanes:
            return flow
        return self._add("relane", [flow], [replace(flow, lanes=lanes)]).outs[0]

    def _buffered(self, flow: Flow) -> Flow:
        out = flow.decoupled(f"BUFFER{len(self.steps)}")
        return self._storing(self._add("buffer", [flow], [out]), 1).outs[0]

    def _storing(self, step: Step, frames: int) -> Step:
        flow = step.ins[-1]
        step.frames = frames
        step.off_chip = flow.bits * frames > self._on_chip and not flow.is_list
        return step

    def _island(self, island: Island) -> None:
        lanes = 1 if any(n.op is Op.READ for n in reachable(island.roots)) else self._usual(island)
        flow, earlier = self._joined(island, lanes), self.network.earlier(island)
        for delay in (each for each in earlier if isinstance(each, FrameDelay)):
            own = self._flow(delay.results, None, lanes)
            both = replace(
                flow, ranges=[*flow.ranges, *own.ranges], names=[*flow.names, *own.names]
            )
            [flow] = self._add("remember", [flow], [both], (delay, island)).outs
        if any(isinstance(each, Hold) for each in earlier):
            [flow] = self._add("gate", [flow], [replace(flow)], island).outs

        outs = []
        for sink in island.sinks:
            own = self._flow([*map(Expr, self.values(sink))], sink.anchor, lanes)
            out = replace(flow, ranges=own.ranges, sides=own.sides, names=(), is_list=own.is_list)
            out = out if sink.anchor else replace(out, lanes=1)
            outs.append(out.forked() if len(island.sinks) > 1 else out)
        if lanes == 1 and not earlier and island.sources and self._only_picks(island):
            self._offer(island, flow, len(outs))
            for sink, out in zip(island.sinks, outs, strict=True):
                self._add("pick", [self._take(island)], [out], passed=self.values(sink))
        else:
            self._add("island", [flow], outs, island)
        for sink, out in zip(island.sinks, outs, strict=True):
            self._offer(sink, out, self._takers(sink))

    def _only_picks(self, island: Island) -> bool:
        """Such an island needs no sequencer and no datapath."""
        nodes = (node for sink in island.sinks for node in sink.nodes)
        whole = all(sink.anchor == Anchor(0, WHOLE, island.grid) for sink in island.sinks)
        return whole and all(node.op in (Op.INPUT, Op.CONSTANT) for node in nodes)

    def _joined(self, island: Island, lanes: int) -> Flow:
        flows = [self._take(name) for name in self._direct[island]]
        if not flows:
            name = f"BLANK{len(self.steps)}"
            blank = self._flow([as_expr(0)], Anchor(0, WHOLE, island.grid), lanes).decoupled(name)
            return self._add("blank", [], [replace(blank, names=[name], is_free=True)]).outs[0]
        busy = [each for each in flows if not each.is_free]
        flows = [self._buffered(e) if e.forks and {*busy} - {e} else e for e in flows]
        flows = [self._in_lanes(each, lanes) for each in flows]
        if len(flows) == 1:
            return flows[0]
        whole = replace(
            flows[0],
            ranges=[bounds for each in flows for bounds in each.ranges],
            names=[name for each in flows for name in each.names],
            origins=frozenset().union(*(each.origins for each in flows)),
            forks=frozenset().union(*(each.forks for each in flows)),
            is_free=not busy,
        )
        return self._add("join", flows, [whole]).outs[0]

    def _link(self, link: Link) -> Flow:
        sent, anchor = self._take(link.sent), Anchor(0, WHOLE, link.grid)
        if isinstance(link, Gather):
            return self._gather(link, sent, self._take(link.asked))
        out = replace(self._flow(link.results, anchor, 1), is_free=sent.is_free)
        if isinstance(link, Summary):
            named = replace(sent, names=out.names)
            return self._add("pick", [sent], [named]).outs[0]
        if isinstance(link, Accumulation):
            return self._add("accumulate", [sent], [out.decoupled(link.name)], link).outs[0]
        assert isinstance(link, Listing)
        # A gather waits for its frame's end, and a list is smallest before it is repeated.
        gathers = (each for each in self.network.links.values() if isinstance(each, Gather))
        is_queued = any(each.grid == link.grid for each in gathers)
        out = replace(out, origins=sent.origins, forks=sent.forks)
        out = out.decoupled(link.name) if is_queued else out
        return self._add("list", [sent], [out], link, frames=int(is_queued)).outs[0]

    def _gather(self, link: Gather, stored: Flow, asked: Flow) -> Flow:
        if stored.is_list:
            raise DatapathError("sample() reads an image or a table, and no list", link.source)
        if asked.forks and not stored.is_free:
            asked = self._buffered(asked)
        off_chip = not link.in_order and 2 * stored.bits > self._on_chip
        asked = self._in_lanes(asked, 1) if off_chip else asked
        passed, more = len(link.asked.values) - Gather.PLACE, self._carried.get(link.asked, [])
        values = [*link.results[:passed], *map(Expr, more), *link.results[passed:]]
        own = self._flow(values, None, 1)
        out = replace(asked, ranges=own.ranges, names=own.names)
        out = replace(out, is_free=asked.is_free and stored.is_free)
        if link.in_order:
            out = replace(out, origins=stored.origins, forks=stored.forks)
        frames = 0 if link.in_order else 2
        return self._add("gather", [asked, stored], [out], link, frames, off_chip).outs[0]

    def _hold(self, link: Hold) -> None:
        """It takes nothing until its readers are through, so it must hold nothing else up."""
        flow, network = self._take(link.sent), self.network
        is_own = link in network.earlier(network.island_of[link.sent])
        if link.cells and (is_own or flow.forks):
            flow = self._buffered(flow)
        elif is_own and not flow.forks:
            [flow] = self._add("fork", [flow], [replace(flow)]).outs
        self._add("hold", [flow], [], link)

    def _close(self, step: Step) -> None:
        """Its writer may be a whole frame ahead of its reader, unless they are one island."""
        delay, reader = step.subject
        step.ins.append(self._in_lanes(self._take(delay.sent), step.ins[0].lanes))
        self._storing(step, 1 if self.network.island_of[delay.sent] is reader else 2)
