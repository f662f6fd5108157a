"""The range and the width of each statement's value, as it was traced."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rasterloom.gen.attribution import SHELL, owner
from rasterloom.gen.core import Core
from rasterloom.gen.ir.frames import Feedback
from rasterloom.gen.ir.graph import WIRING, Axis, Node, Op, Range, axes_of, reachable
from rasterloom.gen.ir.source import Source
from rasterloom.hdl.video import Channel

_NO_VALUES = (Op.CONSTANT, Op.INPUT, Op.SETTING, Op.WRITE)


class Value(NamedTuple):
    """`steps` has the range of each kind of operation on the way to it."""

    name: str
    where: str
    range: Range
    axes: tuple[Axis, ...] = ()
    steps: dict[str, Range] = {}  # noqa: RUF012


def at_ports(core: Core) -> list[Value]:
    """The inputs, the settings and the outputs. A port's channels of one range go together."""
    inputs, outputs = (
        [
            Value(port.name + f" ({', '.join(names)})" * (len(ranges) > 1), side, bounds)
            for port in ports
            for ranges in [_channels(port.channels)]
            for bounds, names in ranges.items()
        ]
        for side, ports in zip(("input", "output"), core.streams, strict=True)
    )
    settings = (each for each in core.settings if len(each.values) > 1)
    own = [Value(s.name, "register", Range(s.values[0], s.values[-1])) for s in settings]
    return inputs + outputs + own


def _channels(channels: Iterable[Channel]) -> dict[Range, list[str]]:
    found = defaultdict(list)
    for each in channels:
        found[Range.of_bits(each.bits, signed=each.signed)].append(each.name)
    return found


def of_statements(roots: Sequence[Node]) -> list[Value]:
    """By file and line. Where a line runs several times, the range covers them all."""
    nodes = reachable(roots)
    passed = {each for node in nodes for each in node.operands if each.source != node.source}
    # What a recurrence hands to its step is not its statement's value.
    results = {*roots, *(each for each in passed if not isinstance(each.detail, Feedback))}
    made: dict[Source, list[Node]] = defaultdict(list)
    for node in nodes:
        if node.op not in _NO_VALUES and owner(node.source[:2]) not in (None, SHELL):
            made[node.source].append(node)
    found, outputs = [], set(roots)
    for source, own in sorted(made.items()):
        last = [*filter(outputs.__contains__, own)] or [*filter(results.__contains__, own)] or own
        kinds, final = defaultdict(list), set(last)
        for node in (each for each in own if each.op not in WIRING and each not in final):
            kind = type(node.detail).__name__ if node.op is Op.FRAME else node.op.name
            kinds[kind.lower()].append(node)
        steps = {kind: _hull(each) for kind, each in kinds.items()}
        name = source.variable or f"{source.function}()"
        found.append(Value(name, str(source), _hull(last), axes_of(last), steps))
    return found


def _hull(nodes: Sequence[Node]) -> Range:
    return Range(min(each.range.lo for each in nodes), max(each.range.hi for each in nodes))
