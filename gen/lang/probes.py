"""Values that a kernel marks, so that a run can show them. The marks are beside its graph."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from rasterloom.gen.ir import DatapathError, Record
from rasterloom.gen.ir.along import hull
from rasterloom.gen.ir.expr import align
from rasterloom.gen.ir.frames import Called
from rasterloom.gen.ir.graph import Node, Op, reachable
from rasterloom.gen.ir.source import Source, attributed_to
from rasterloom.gen.lang.axes import unstack
from rasterloom.gen.lang.context import is_tracing, trace
from rasterloom.gen.lang.elements import lift, record
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.types import LARGEST_BITS, Type
from rasterloom.gen.passes.recurrences import direction, loops

T = TypeVar("T")

_LONGEST = 64


@dataclass(frozen=True, eq=False)
class Probe:
    """One call of `probe`. Its `number` counts the calls before it.

    Inside a stage, its `pixels` are made of the stage's own inputs, which `feeds` drive.
    """

    number: int
    name: str
    source: Source
    pixels: Pixels
    feeds: tuple[Node, ...] = ()

    @property
    def nodes(self) -> list[Node]:
        return [each.node for each in self.pixels.values.flat if each.constant is None]

    def refusal(self, cause: str, cure: str) -> DatapathError:
        return DatapathError(f"the probe {self.name} {cause}; {cure}", self.source)

    def output(self) -> Pixels:
        """Its value as a port can carry it, with any named axes last."""
        with attributed_to(self.source):
            pixels = unstack(self.pixels)
            raw, fraction = align(0, *pixels.values.flat)
            if (bounds := hull(raw)).width > LARGEST_BITS:
                cause = f"has {bounds.width} bits, and {LARGEST_BITS} is the most"
                raise self.refusal(cause, "probe its parts")
            if pixels.fields or (pixels.declared and pixels.declared.fraction >= 0):
                return pixels
            return pixels.astype(Type(bounds.width, bounds.signed, fraction))


def probe(value: T, name: str) -> T:
    """`value` itself. `run` also gives its image, under `name`; no circuit that is exported has it.

    Outside a kernel it does nothing, so a function that has one still works on arrays.
    """
    if not isinstance(name, str):
        raise DatapathError('a probe takes a value and then its name, as in probe(edges, "edges")')
    if not re.fullmatch(rf"\w[\w-]{{0,{_LONGEST - 1}}}", name, re.ASCII):
        raise DatapathError(
            f"the probe's name {name!r} will be a file's; use up to {_LONGEST} letters, digits, "
            "underscores and inner hyphens"
        )
    if is_tracing():
        pixels = record(**vars(value)) if isinstance(value, Record) else lift(value)
        pixels.require_numbers()
        probes = trace().probes
        probes.append(Probe(len(probes), name, Source.of_caller(), pixels))
    return value


def named(probes: Iterable[Probe], outputs: Collection[str]) -> dict[str, Probe]:
    """The second of a name is `name.2`. Case tells no names apart, as on some disks."""
    seen, found = Counter(each.lower() for each in outputs), {}
    for each in probes:
        seen[each.name.lower()] += 1
        count = seen[each.name.lower()]
        name = f"{each.name}.{count}" if count > 1 else each.name
        found[name] = replace(each, name=name)
    return found


class DataFlow:
    """Which probes come before which.

    Attributes:
        order: each after those that it is made from, and otherwise as they were called.
    """

    def __init__(self, probes: Sequence[Probe]) -> None:
        self._loops: dict[Probe, tuple[int, int]] = {}
        for number, loop in enumerate(loops(reachable(n for each in probes for n in each.nodes))):
            nodes = {*loop}
            members = (each for each in probes if not nodes.isdisjoint(each.nodes))
            self._loops |= dict.fromkeys(members, (number, direction(loop)))
        self.order: list[Probe] = []
        seen: set[Probe] = set()

        def place(later: Probe) -> None:
            if later in seen:
                return
            seen.add(later)
            own = {*later.nodes}
            ever, now = (_upstream(later, feedback=each) - own for each in (True, False))
            for each in probes:
                if not (now if self._together(each, later) else ever).isdisjoint(each.nodes):
                    place(each)
            self.order.append(later)

        for each in probes:
            place(each)

    def _together(self, a: Probe, b: Probe) -> bool:
        return a in self._loops and self._loops[a] == self._loops.get(b)

    def first(self, wrong: dict[Probe, Sequence[Sequence[int]]]) -> Probe:
        """Where a fault shows first, given the (y, x) of each probe's `wrong` pixels.

        In a recurrence each value follows from every other, so there it is the earliest pixel.
        """
        first = next(each for each in self.order if each in wrong)
        peers = [each for each in self.order if each in wrong and self._together(each, first)]
        way = (peers and self._loops[first][1]) or 1

        def earliest(each: Probe) -> tuple[int, int]:
            return min(((y, way * x) for y, x in wrong[each]), default=(-1, 0))

        return min(peers, key=earliest, default=first)


def _upstream(start: Probe, *, feedback: bool) -> set[Node]:
    """All that it is made from: in stages too, and with `feedback` at earlier pixels too."""
    found, pending = set[Node](), [*start.nodes, *start.feeds]
    while pending:
        if (node := pending.pop()) not in found:
            found.add(node)
            pending += node.operands if feedback or node.op is not Op.PREVIOUS else ()
            if isinstance(node.detail, Called):
                pending.append(vars(node.detail.stage.result)[node.detail.field].node)
    return found
