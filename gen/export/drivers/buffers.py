"""How a driver works out a buffer's shape from the registers."""

from typing import NamedTuple

from rasterloom.gen.core import Core
from rasterloom.gen.ir import as_expr, symbols
from rasterloom.gen.ir.formulas import formula
from rasterloom.gen.ir.graph import Op, reachable
from rasterloom.gen.job.circuit import Buffer, Nest
from rasterloom.gen.job.core import JobCore
from rasterloom.gen.job.layout import Job, Layout
from rasterloom.hdl.axi.settings import settings_layout


class Step(NamedTuple):
    """The number `name` is a `formula`, or the entry of a `table` at it, or a register's word."""

    name: str
    formula: str = ""
    table: tuple[int, ...] = ()
    offset: int | None = None
    signed: bool = False


class Use(NamedTuple):
    """A buffer in the `kernel` of this number. Its `sides` are the names of `steps`.

    The `layout` is that of the largest job.
    """

    kernel: int
    steps: list[Step]
    sides: list[str]
    layout: Layout


def buffers_of(core: Core) -> dict[str, list[Use]]:
    found: dict[str, list[Use]] = {}
    if isinstance(core, JobCore):
        for number, nest in enumerate(core.nests):
            for buffer in nest.buffers:
                found.setdefault(buffer.name, []).append(_use(core, number, nest, buffer))
    return found


def _use(core: JobCore, number: int, nest: Nest, buffer: Buffer) -> Use:
    settings = symbols(settings_layout(core.settings), "settings", steady=True)
    sides = [as_expr(each).node for each in nest.sides(buffer, settings)]
    names, steps = {node: f"v{n}" for n, node in enumerate(reachable(sides))}, []
    for node, name in names.items():
        operands = [names[each] for each in node.operands]
        if node.op is Op.SETTING:
            _, register, *entry = node.detail.split(".")
            offset = core.registers[register].offset + 4 * sum(map(int, entry))
            steps.append(Step(name, offset=offset, signed=node.range.lo < 0))
        elif node.op is Op.TABLE:
            steps.append(Step(name, f"{operands[0]} % {len(node.detail)}", (*node.detail,)))
        else:
            steps.append(Step(name, formula(node, operands)))
    layout = Job(nest, core.parameters.largest).layout(buffer)
    return Use(number, steps, [names[each] for each in sides], layout)
