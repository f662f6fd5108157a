"""The operations that know of frames. Each is the `detail` of a datapath node of kind FRAME."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from rasterloom.gen.ir import Expr, Range, Record, as_expr, leaves, maximum
from rasterloom.gen.ir.along import Below, Reduce, Skew, Slide, Stack, Take
from rasterloom.gen.ir.expr import FLAG, align
from rasterloom.gen.ir.graph import Axis, Node, Op, described, reachable

ROWS, COLUMNS = AXES = 0, 1

#   replicate  a a | a b c d | d d        constant  k k | a b c d | k k
#   mirror     c b | a b c d | c b        valid     only windows wholly inside come out
Border: TypeAlias = Literal["replicate", "mirror", "constant", "valid"]
BORDERS: tuple[Border, ...] = ("replicate", "mirror", "constant", "valid")


@dataclass(frozen=True)
class Shift:
    """The operand's pixel that is `offset` farther along `axis`.

    A `valid` window leaves out `margins` before and after, whichever of its taps are used.
    """

    axis: int
    offset: int
    border: Border | Literal["undefined"]
    constant: int
    margins: tuple[int, int]


@dataclass(frozen=True)
class Feedback:
    """The `detail` of a PREVIOUS node: its operand, so many `rows` down and `columns` to the right.

    Beyond the frame it is undefined. If it is `strict`, too slow a loop through it is refused.
    """

    rows: int
    columns: int
    level: int
    strict: bool = False
    lead: int = 0  # It must be running so many pixels before the first frame's first.


@dataclass(frozen=True)
class Inside:
    """Whether the pixel `offset` farther along `axis` is in a frame that was halved `level` times.

    With `anywhere`, it holds in a frame only, and is 0 in the beats and lanes around one.
    """

    axis: int
    offset: int | Skew
    level: int
    anywhere: bool = False


@dataclass(frozen=True)
class Reversed:
    """The operand with each row's beats, and each beat's lanes, in the opposite order."""


class Margins(NamedTuple):
    """The rows and columns that `valid` windows have left out of an image.

    `mixed` says that they met resampling or another border, which the compiler refuses.
    """

    top: int = 0
    left: int = 0
    bottom: int = 0
    right: int = 0
    mixed: bool = False


WHOLE = Margins()


@dataclass(frozen=True)
class Grid:
    """Frames of another size than the inputs'. Those of one `kind` and `key` have equal `sides`.

    The sides follow from settings. A list's first is its most rows.
    """

    kind: Literal["image", "table", "list"]
    key: str
    sides: tuple[Expr, Expr] = field(compare=False, repr=False)

    @property
    def largest(self) -> tuple[int, int]:
        return self.sides[ROWS].range.hi, self.sides[COLUMNS].range.hi


@dataclass(frozen=True)
class Anchor:
    """The operand, as an image that has been halved `level` times and has lost `margins`.

    See `anchoring`.
    """

    level: int
    margins: Margins
    grid: Grid | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Sample:
    """Every second row and column of the operand, from the first."""


@dataclass(frozen=True)
class Repeat:
    """Each row, or each column, of the operand twice."""

    axis: int


@dataclass(frozen=True)
class Coordinate:
    """The row or column number, in a frame that has been halved `level` times."""

    axis: int
    level: int


@dataclass(frozen=True)
class Size:
    """The inputs' height or width."""

    axis: int


@dataclass(frozen=True)
class Square:
    """Two by two pixels of the first operand, each in `bounds`, packed row by row.

    The other operands place the first: `least` to `most` rows down, and at a column.
    """

    least: int
    most: int
    bounds: Range

    @property
    def ahead(self) -> int:
        """How far down the image must have come, for every row in reach to be whole."""
        return self.most + 2


@dataclass(frozen=True)
class Fetch:
    """The first operand's pixel as many columns to the right as the second says.

    Beyond the row it is undefined. The row must be wider than the reach that is `mirrored`.
    """

    mirrored: int = 0


@dataclass(frozen=True)
class Scatter:
    """The first operand, moved to the right by the second, either way under `ahead`.

    Only pixels for which the third is set are moved. One for which the fourth is set replaces
    those from its left. The result has a 1 below it where one has landed.
    """

    ahead: int


@dataclass(frozen=True)
class Sum:
    """The sum of the operands, which are rows of `columns` terms."""

    columns: int


@dataclass(frozen=True)
class Coefficient:
    """A constant that hides its value from simplification, so that terms stay alike for folding."""

    value: int


@dataclass(frozen=True)
class Serial:
    """Arithmetic on the operands that takes so many `cycles` for each of its `steps`."""

    kind: Literal["quotient", "product", "root"]
    steps: int
    cycles: int


@dataclass(frozen=True)
class FrameSum:
    """The operand's sum over the frame."""


@dataclass(frozen=True)
class Ranked:
    """One `field` (value, x, y) of the pixel at `place`, among the `count` least or greatest."""

    count: int
    largest: bool
    place: int
    field: int


class Passes(NamedTuple):
    """A stage is run so many `times` at each level of a pyramid, from the coarsest to level 0.

    The first fields of its result are the `state`, a layout whose symbols, "late", are those of the
    pass before. `smaller` is the pixel of the next level, if there are several.
    """

    times: tuple[int, ...]
    state: Any
    smaller: Record | None


@dataclass(frozen=True, eq=False, repr=False)
class Stage:
    """A part of a core that keeps its own pace, on images that were halved `level` times.

    Its `result` is made of the symbols of a `pixel` of this layout, and of the core's settings.
    It has the core's schedule, unless it has `lanes` of its own.
    """

    name: str
    level: int
    least_size: Sequence[int]
    pixel: Any
    result: Record
    lanes: Mapping[str, int] | None = None
    passes: Passes | None = None

    @property
    def graphs(self) -> list[list[Expr]]:
        """Its result, and then any smaller pixel."""
        smaller = self.passes and self.passes.smaller
        return [leaves(each) for each in (self.result, smaller) if each]

    def __repr__(self) -> str:
        passes = f" {self.passes[:2]} {self.pixel}" if self.passes else ""
        return f"{self.lanes}{passes} {described([each.node for each in leaves(self.graphs)])}"


@dataclass(frozen=True)
class Called:
    """One `field` of what a `stage` makes of the operands, at the inputs' size."""

    stage: Stage
    field: str


def frame_op(detail: object, operands: Sequence[Expr], bounds: Range) -> Expr:
    if bounds.lo == bounds.hi:
        return as_expr(bounds.lo)
    return Expr(Node(Op.FRAME, tuple(each.node for each in operands), bounds, detail))


def with_stages(roots: list[Node]) -> list[Node]:
    """All that `roots` depend on, with what is inside the stages that they call."""
    nodes = reachable(roots)
    stages = {node.detail.stage for node in nodes if isinstance(node.detail, Called)}
    inner = [each.node for stage in stages for each in leaves(stage.graphs)]
    return nodes + with_stages(inner) if inner else nodes


def is_pointwise(node: Node) -> bool:
    """Whether the node is the same function of its operands at every pixel."""
    stateless = node.op not in (Op.FRAME, Op.PREVIOUS, Op.NEXT, Op.READ, Op.WRITE)
    along = isinstance(node.detail, Sum | Below | Stack | Slide | Reduce | Take)
    return bool(node.operands) and (stateless or along)


def shifted(value: Expr, shift: Shift) -> Expr:
    if not shift.offset and not any(shift.margins):
        return value
    ends = [*value.range, *[shift.constant] * (shift.border == "constant")]
    return frame_op(shift, [value], Range(min(ends), max(ends)))


def window(
    value: Expr, rows: Sequence[int], columns: Sequence[int], border: Border, constant: int = 0
) -> list[list[Expr]]:
    """`value` at these offsets, indexed [row][column]."""
    raw = int(constant) << value.fraction if border == "constant" else 0

    def along(axis: int, source: Expr, offsets: Sequence[int]) -> list[Expr]:
        margins = (max(-min(offsets), 0), max(*offsets, 0)) if border == "valid" else (0, 0)
        return [shifted(source, Shift(axis, int(each), border, raw, margins)) for each in offsets]

    # Rows come first, so that all the taps of a row share its line buffer.
    block = (along(COLUMNS, row, columns) for row in along(ROWS, value.raw, rows))
    return [[tap.scaled(value.fraction) for tap in row] for row in block]


def halved(side: Expr, level: int) -> Expr:
    """The height or width of an image that was halved `level` times, given the inputs'."""
    return side + (1 << level) - 1 >> level if level > 0 else side << -level


def sides(anchor: Anchor, largest: tuple[int, int], *, frozen: bool = False) -> list[Expr]:
    """The height and width of such an image. The inputs' are up to the `largest`, or `frozen`."""
    ranges = (Range(side if frozen else 1, side) for side in largest)
    inputs = (frame_op(Size(axis), [], bounds) for axis, bounds in enumerate(ranges))
    whole = [halved(each, anchor.level) for each in (anchor.grid.sides if anchor.grid else inputs)]
    top, left, bottom, right, _ = anchor.margins
    lost = zip(whole, (top + bottom, left + right), strict=True)
    return [maximum(side - margin, 1) if margin else side for side, margin in lost]


def moved(value: Expr, offset: int, axis: int = COLUMNS) -> Expr:
    """`value` so much farther along `axis` in raster order, with no border."""
    detail = Shift(axis, offset, "undefined", 0, (0, 0))
    return frame_op(detail, [value], value.range).scaled(value.fraction) if offset else value


def is_moved(node: Node) -> bool:
    """Such a node is only a distance on the edges that leave it. It is never held itself."""
    return isinstance(node.detail, Shift) and node.detail.border == "undefined"


def fetched(value: Expr, dx: Expr, *, mirrored: int = 0) -> Expr:
    """See `Fetch`."""
    if dx.constant is not None and not mirrored:
        return moved(value, dx.constant)
    return frame_op(Fetch(mirrored), [value, dx], value.range).scaled(value.fraction)


def feedback(detail: Feedback, bounds: Range, axes: tuple[Axis, ...]) -> Node:
    """A node whose operand is still to be set."""
    return Node(Op.PREVIOUS, (), bounds, detail, axes=axes)


def inside(detail: Inside) -> Expr:
    if detail.offset == 0:
        return as_expr(1)
    axes = (detail.offset.axis,) if isinstance(detail.offset, Skew) else ()
    return Expr(Node(Op.FRAME, (), FLAG, detail, axes=axes))


def is_list(grid: Grid | None) -> bool:
    return grid is not None and grid.kind == "list"


def is_item(grid: Grid | None) -> Expr:
    """Set at every pixel but those of a list's last row, which marks its end."""
    return inside(Inside(ROWS, 1, 0)) if is_list(grid) else as_expr(1)


def summed(terms: Sequence[Expr], *, columns: int) -> Expr:
    values, fraction = align(*terms)
    bounds = Range(*(sum(_true_range(each.node)[end] for each in values) for end in (0, 1)))
    return frame_op(Sum(columns), values, bounds).scaled(fraction)


def _true_range(term: Node) -> Range:
    """With any `Coefficient` at its own value, so that folding changes no type."""
    if term.op is Op.MULTIPLY:
        for hidden, other in (term.operands, term.operands[::-1]):
            if isinstance(hidden.detail, Coefficient):
                return Range(*sorted(end * hidden.detail.value for end in other.range))
    return term.range
