"""A datapath as a graph of its source lines and buffers, laid out as one row for each.

Each row's result runs along a track of its own, from which its readers branch off:

    +-- image
    +-> line buffer --+
    +-> edges <-------+
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

import networkx as nx

from rasterloom.gen.ir.graph import WIRING, Node, Op
from rasterloom.gen.passes.lanes.line_buffer import ROWS_READ, ROWS_WRITTEN
from rasterloom.gen.passes.schedule import Schedule
from rasterloom.hdl.delay import is_tapped

_NO_LOGIC = WIRING | {Op.GATHER, Op.UNPACK, Op.NEXT}
_LONGEST_PAUSE = 3  # stages, within one row


@dataclass(eq=False)
class Row:
    """It works from the stage `first` to before `end`. `readers` are rows' numbers."""

    kind: str  # "port", "buffer" or "line"
    first: int
    end: int
    label: str = ""
    where: str = ""
    note: str = ""
    readers: list[int] = field(default_factory=list)
    track: int = 0


def dataflow(schedule: Schedule) -> list[Row]:
    """The rows that pixels or samples pass through, in that order. Control is left out."""
    wired: nx.DiGraph[Node] = nx.DiGraph()
    wired.add_nodes_from(schedule.nodes)
    for node in schedule.nodes:
        feeders = [node.detail.write] if node.op is Op.READ else []
        wired.add_edges_from((each, node) for each in (*node.operands, *feeders))
    inputs = [node for node in schedule.nodes if node.op is Op.INPUT]
    pixels = [node for node in inputs if re.match(r"beat\.(pixels|late)\.", node.detail)] or inputs
    data = {node for layer in nx.bfs_layers(wired, pixels) for node in layer}

    members: dict[Hashable, list[Node]] = defaultdict(list)
    for node in filter(data.__contains__, schedule.nodes):
        if key := _group(node):
            members[key].append(node)
    row_of, groups = (
        dict[Node, Row](),
        [use for each in members.values() for use in _uses(each, schedule)],
    )
    for nodes in groups:
        row_of |= dict.fromkeys(nodes, _row(nodes, schedule))

    def feeding(nodes: Iterable[Node]) -> list[Row]:
        """The rows of `nodes`, looking back through those that have none."""
        pending, found = [*nodes], dict[Row, None]()
        seen = set(pending)
        for node in pending:
            if node in row_of:
                found[row_of[node]] = None
            elif node in data:
                pending += (more := [each for each in wired.pred[node] if each not in seen])
                seen.update(more)
        return [*found]

    output = Row("port", schedule.depth + 1, schedule.depth + 2, "result")
    graph: nx.DiGraph[Row] = nx.DiGraph()
    graph.add_nodes_from([*row_of.values(), output])
    graph.add_edges_from((each, output) for each in feeding(schedule.outputs))
    for nodes in groups:
        row, operands = row_of[nodes[0]], (each for node in nodes for each in wired.pred[node])
        graph.add_edges_from((each, row) for each in feeding(operands) if each is not row)

    rows = _in_order(graph)
    number = {row: n for n, row in enumerate(rows)}
    for row in rows:
        row.readers = sorted(number[each] for each in graph.succ[row])
    _lay_tracks(rows)
    return rows


def _group(node: Node) -> Hashable:
    """What the nodes of one row have in common. Nothing, for those that only pass values on."""
    if node.op is Op.INPUT:
        return "input", _input(node)
    if _shape(node):
        return "buffer", node.source, _shape(node)
    if node.op in _NO_LOGIC or node.source.variable in (ROWS_READ, ROWS_WRITTEN):
        return None
    return None if node.op is Op.WRITE else ("line", node.source[:2])


def _input(node: Node) -> str:
    """The stream's name. Those between a kernel's stages are only numbered."""
    name: str = re.sub(r"^beat\.((pixels|late)\.\d+\.)?", "", node.detail).split(".")[0]
    return "pixels" if re.fullmatch(r"n\d+|through|aside", name) else name


def _uses(nodes: list[Node], schedule: Schedule) -> list[list[Node]]:
    """A line that works at times far apart, as in a function called twice, has a row for each."""
    if nodes[0].op is Op.INPUT or _shape(nodes[0]):
        return [nodes]
    uses: list[list[Node]] = []
    for node in sorted(nodes, key=schedule.stage.__getitem__):
        if not uses or schedule.stage[node] - schedule.stage[uses[-1][-1]] > _LONGEST_PAUSE:
            uses.append([])
        uses[-1].append(node)
    return uses


def _shape(node: Node) -> int:
    """The words of the RAM that it reads, if any."""
    if node.op is Op.PREVIOUS:
        return 0 if is_tapped(node.detail.beats) else int(node.detail.beats)
    in_ram = node.op is Op.LOADED or (node.op is Op.READ and not node.detail.in_flip_flops)
    return int(getattr(node.detail, "whole", node.detail.depth)) if in_ram else 0


def _row(nodes: Sequence[Node], schedule: Schedule) -> Row:
    node, stages = nodes[0], [schedule.stage.get(each, 0) for each in nodes]
    if node.op is Op.INPUT:
        return Row("port", 0, 0, _input(node))
    if not (words := _shape(node)):
        end = max(max(schedule.stage[each] + 1, schedule.ready(each)) for each in nodes)
        row = Row("line", min(stages), end, where=str(node.source))
        row.note = f"{end - row.first} cycle" + "s" * (end > row.first + 1)
        if held := sum(n.bits * n.detail.beats for n in nodes if n.op is Op.PREVIOUS):
            row.note += f", holds {held:,} bits"
        return row
    # A deep memory is in several banks, which together are at least as deep.
    banks = (n.bits * (min(n.detail.depth / words, 1) if n.op is Op.READ else 1) for n in nodes)
    kind = {Op.PREVIOUS: "delay", Op.LOADED: "table"}.get(node.op, "memory")
    kind = "line buffer" if node.source.variable == ROWS_READ else kind
    label = f"{kind}: {words:,} words, {words * sum(banks) / 1024:,.1f} kbit"
    first = min(map(schedule.ready, nodes)) - 1
    return Row("buffer", max(first, 0), max(first, 0) + 1, label, note="first read")


def _in_order(graph: "nx.DiGraph[Row]") -> list[Row]:
    """Each row after those that feed it, and within a loop by stage."""
    number = {row: n for n, row in enumerate(graph)}

    def rank(row: Row) -> tuple[int, int, int]:
        return row.first, row.end, number[row]

    loops = nx.condensation(graph)
    members = {each: sorted(loops.nodes[each]["members"], key=rank) for each in loops}
    order = nx.lexicographical_topological_sort(loops, key=lambda each: rank(members[each][0]))
    return [row for each in order for row in members[each]]


def _lay_tracks(rows: Sequence[Row]) -> None:
    """Short ones lie nearest to the rows. A row that only the next one reads needs none."""
    spans = {
        row: {*range(min(n, *row.readers), max(n, *row.readers) + 1)}
        for n, row in enumerate(rows)
        if row.readers not in ([], [n + 1])
    }
    taken: dict[int, set[int]] = defaultdict(set)
    for row in sorted(spans, key=lambda row: len(spans[row])):
        row.track = next(n for n in range(1, len(rows) + 1) if taken[n].isdisjoint(spans[row]))
        taken[row.track] |= spans[row]
