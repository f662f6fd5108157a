"""The dependences that no line buffer can hold: on a whole frame, or on a frame of another size.

A link lies beside the graph. What it is `sent` are roots, and its results are inputs and settings
whose names begin with its own. So each graph between links is an ordinary graph of frames.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from rasterloom.gen.ir.expr import Expr, variable
from rasterloom.gen.ir.frames import Anchor, Grid, with_stages
from rasterloom.gen.ir.graph import Node, Op, Range, reachable
from rasterloom.gen.ir.source import Source

Combine: TypeAlias = Literal["sum", "min", "max"]
INPUTS = "INPUTS"  # the kernel's own, as a source beside the links
OWN_RESULTS = (
    "this needs a whole frame of its own results; take it out of the recurrence or the memory's "
    "loop, or use recur(step, frames=-1)"
)


@dataclass(eq=False)
class Sent:
    """Integers that leave a graph together: as an image, or with no `anchor` once a frame."""

    values: list[Expr]
    anchor: Anchor | None
    grid: Grid | None

    @property
    def nodes(self) -> list[Node]:
        return [each.node for each in self.values]


@dataclass(eq=False, kw_only=True)
class Link:
    """Its `results` lie on `grid`. The `name` is in upper case, as no register's is."""

    name: str
    grid: Grid | None
    sent: Sent
    results: list[Expr] = field(default_factory=list)
    source: Source = field(default_factory=Source.of_caller)

    @property
    def roots(self) -> list[Sent]:
        return [self.sent]

    def described(self) -> str:
        """All that shapes it, but for the graphs that it is sent."""
        plain = {n: v for n, v in vars(self).items() if isinstance(v, str | int | Grid)}
        sizes = [(len(each.values), each.anchor, each.grid) for each in self.roots]
        return repr((plain, sizes, [each.range for each in self.results]))

    def gives(self, ranges: Iterable[Range]) -> list[Expr]:
        """More results. Each is an input even if it has one value, so that it keeps its place."""
        first = len(self.results)
        names = ((f"links.{self.name}.{n}", bounds) for n, bounds in enumerate(ranges, first))
        self.results += [Expr(Node(Op.INPUT, (), bounds, name)) for name, bounds in names]
        return self.results[first:]


@dataclass(eq=False, kw_only=True)
class Accumulation(Link):
    """Each pixel sends whether it counts, a cell's number in raster order, and values for it.

    The results are the cells. A sum wraps round in its result's bits.
    """

    combine: Combine

    @property
    def empty(self) -> list[int]:
        """What a cell holds that nothing was sent to."""
        ends = (each.range for each in self.results)
        return [{"sum": 0, "min": hi, "max": lo}[self.combine] for lo, hi in ends]


@dataclass(eq=False, kw_only=True)
class Listing(Link):
    """Each pixel sends whether it is an item, whether items were lost before it, and its values.

    The results have a row for each of the first `limit` items, and a last row of zeros. The first
    result is set in that row if any item was lost.
    """

    limit: int


@dataclass(eq=False, kw_only=True)
class Gather(Link):
    """Reads the image that is `sent`, at the row and the column that each pixel has `asked` for.

    Two flags follow those, which say whether a `square` reaches one row down and one column across.
    Any further values pass through, and are the first results. Each stored value then has one
    result, or the four of a square. With `in_order`, a row asks for one row, and never goes back.
    """

    asked: Sent
    square: bool
    in_order: bool

    PLACE = 4  # the values that say where to read

    @property
    def roots(self) -> list[Sent]:
        return [self.sent, self.asked]


@dataclass(eq=False, kw_only=True)
class Summary(Link):
    """Passes a frame's sums and rankings on, to an island of one pixel. Only circuits have one."""


@dataclass(eq=False, kw_only=True)
class FrameDelay(Link):
    """Its results are whether there was a frame before, and what that sent, or else zeros."""


@dataclass(eq=False, kw_only=True)
class Hold(Link):
    """Keeps what one frame sends as settings for the next: its numbers, or a table of `cells`.

    The first result says whether there was such a frame. Before that, the others are undefined.
    """

    cells: int = 0
    fields: Sequence[Range] = ()  # of a cell's word

    @property
    def table(self) -> str:
        return f"settings.{self.name}_CELLS"

    def gives(self, ranges: Iterable[Range]) -> list[Expr]:
        names = ((f"settings.{self.name}_{n}", bounds) for n, bounds in enumerate(ranges))
        self.results = [variable(name, bounds, steady=True) for name, bounds in names]
        return self.results


def source_of(name: str) -> str:
    """The link whose result an input of this `name` is, or else `INPUTS`."""
    return name.split(".")[1] if name.startswith("links.") else INPUTS


def read_by(roots: list[Node]) -> set[str]:
    """The sources of all that `roots` are made from, and the holds."""
    found = {source_of(node.detail) for node in reachable(roots) if node.op is Op.INPUT}
    names = (
        node.detail if node.op is Op.SETTING else node.detail.name
        for node in with_stages(roots)
        if node.op in (Op.SETTING, Op.LOADED)
    )
    return found | {held[1] for name in names if (held := re.match(r"settings\.(HOLD\d+)_", name))}
