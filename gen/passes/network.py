"""Groups what a kernel sends, to its ports and its links, into islands.

An island is one graph of frames on one grid: one sequencer and one datapath. Values share an island
if they wait for the same links, so that none waits for its own results.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from rasterloom.gen.ir import DatapathError, variable
from rasterloom.gen.ir.frames import Grid, Size
from rasterloom.gen.ir.graph import Node, Op, reachable, rewrite
from rasterloom.gen.ir.links import (
    INPUTS,
    OWN_RESULTS,
    FrameDelay,
    Gather,
    Hold,
    Link,
    Listing,
    Sent,
    read_by,
)

# An island's `height` and `width` are its own. These are the inputs'.
INPUT_SIDES = ("settings.INPUT_HEIGHT", "settings.INPUT_WIDTH")


@dataclass(eq=False)
class Island:
    """It waits for the `sources`, by name. Without any, it runs on a blank frame."""

    grid: Grid | None
    sources: frozenset[str]
    sinks: list[Sent] = field(default_factory=list)

    @property
    def roots(self) -> list[Node]:
        return [node for each in self.sinks for node in each.nodes]


def used_links(outputs: Iterable[Sent], links: Sequence[Link]) -> list[Link]:
    """Those on which the `outputs` depend, in their own order."""
    found, pending = set[str](), [*outputs]
    while pending and links:
        fresh = _reads(pending.pop()) - found
        found |= fresh
        pending += (root for each in links if each.name in fresh for root in each.roots)
    return [each for each in links if each.name in found]


def _reads(sent: Sent) -> set[str]:
    """Only its list can tell how many rows an image on a list's grid has."""
    listed = {sent.grid.key} if sent.grid and sent.grid.kind == "list" else set()
    return read_by(sent.nodes) | listed


class Network:
    """The `outputs` by name, and the `links` that they use.

    Attributes:
        islands: each after those whose results it needs of the same frame.
    """

    def __init__(self, outputs: Mapping[str, Sent], links: Sequence[Link]) -> None:
        self.outputs, self.links = outputs, {each.name: each for each in links}
        sinks = [*outputs.values(), *(root for each in links for root in each.roots)]
        self.reads = {each: _reads(each) for each in sinks}
        stored = {root for each in links if isinstance(each, Gather) for root in each.roots}
        islands: dict[object, Island] = {}
        for sink in self.reads:
            sources = self._waits(sink)
            if not (sources or sink.grid or sink in stored):
                sources = frozenset([INPUTS])
            key = (sink.grid, sources) if sources else sink
            islands.setdefault(key, Island(sink.grid, sources)).sinks.append(sink)
        self.island_of = {sink: each for each in islands.values() for sink in each.sinks}
        self.islands: list[Island] = []
        for each in islands.values():
            self._place(each)

    def _waits(self, sink: Sent, path: tuple[str, ...] = ()) -> frozenset[str]:
        """Its sources of the same frame, and those that have come through its gathers."""
        found = {
            n for n in self.reads[sink] if not isinstance(self.links.get(n), FrameDelay | Hold)
        }
        for link in (self.links[name] for name in sorted(found - {INPUTS})):
            if link.name in path:
                raise DatapathError(OWN_RESULTS, link.source)
            waits = [self._waits(root, (*path, link.name)) for root in link.roots]
            found |= waits[-1] if isinstance(link, Gather) else set()
        return frozenset(found)

    def _place(self, island: Island) -> None:
        if island not in self.islands:
            for name in sorted(island.sources - {INPUTS}):
                for root in self.links[name].roots:
                    self._place(self.island_of[root])
            self.islands.append(island)

    def earlier(self, island: Island) -> list[FrameDelay | Hold]:
        """What it reads of the frame before."""
        names = set().union(*(self.reads[each] for each in island.sinks))
        kept = (each for each in self.links.values() if isinstance(each, FrameDelay | Hold))
        return [each for each in kept if each.name in names]

    @property
    def grids(self) -> list[Grid]:
        return [*dict.fromkeys(each.grid for each in self.islands if each.grid)]

    @property
    def sizing(self) -> list[str]:
        """The registers from which sizes follow. When one changes, earlier frames are forgotten."""
        nodes = reachable(side.node for each in self.grids for side in each.sides)
        return sorted({node.detail for node in nodes if node.op is Op.SETTING})

    def history(self) -> tuple[int, bool]:
        """How many frames back the outputs reach, short of a loop, and whether there is one."""
        depths: dict[str, int] = {INPUTS: 0}
        recurs = False

        def depth(sinks: Iterable[Sent], path: frozenset[str]) -> int:
            nonlocal recurs
            names = set().union(*(self.reads[each] for each in sinks))
            recurs |= bool(names & path)
            for name in sorted(names - path):
                if name not in depths:
                    delays = isinstance(link := self.links[name], FrameDelay | Hold)
                    depths[name] = delays + depth(link.roots, path | {name})
            return max((depths[name] for name in names - path), default=0)

        return depth(self.outputs.values(), frozenset()), recurs

    def limit_of(self, sent: Sent) -> int:
        """That of the list that it is, or else 0."""
        link = self.links.get(sent.grid.key) if sent.grid and sent.anchor else None
        return link.limit if isinstance(link, Listing) else 0


def with_input_sides(roots: list[Node]) -> list[Node]:
    """The graph with the `INPUT_SIDES` in place of `frame_size()`."""

    def rule(node: Node, _: Node) -> Node:
        if isinstance(node.detail, Size):
            return variable(INPUT_SIDES[node.detail.axis], node.range, steady=True).node
        return node

    return rewrite(roots, rule)
