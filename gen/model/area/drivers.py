"""Finds what drives each signal of an elaborated component.

It reads Amaranth 0.5's private statements, since making a netlist of them takes far longer.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any, NamedTuple

from amaranth.hdl import Fragment, Instance, Signal, Value
from amaranth.lib.wiring import In

ast: Any = import_module("amaranth.hdl._ast")
_REPEATED = "repeated"


class Case(NamedTuple):
    """`test` matches the last of `patterns` and none before, `within` another case if any."""

    within: "Case | None"
    test: Any
    patterns: list[tuple[str, ...] | None]


class Assignment(NamedTuple):
    """A signal's bits `start` to `stop` are those of `value` from `offset`, extended if need be."""

    start: int
    stop: int
    value: Any
    offset: int
    case: Case | None


class Repeated(NamedTuple):
    """One use of a module that is elaborated once. `ports` has each one's value and direction."""

    drivers: "Drivers"
    ports: Any


class Drivers:
    """Signals go by their `duid`.

    Attributes:
        comb, sync: each signal's assignments. Its fields may be in different domains.
        reads: by its data, each synchronous read port's memory and the port itself.
        results: by what is wired to it, the instance and name of each output of a repeated module.
        inputs: the name of each of its own input ports.
    """

    def __init__(self, component: Any) -> None:
        self.component = component
        self.comb: dict[int, list[Assignment]] = defaultdict(list)
        self.sync: dict[int, list[Assignment]] = defaultdict(list)
        self.reads: dict[int, tuple[Any, Any]] = {}
        self.results: dict[int, tuple[Repeated, str]] = {}
        ports: Any = component.signature.flatten(component)
        self.inputs = {
            getattr(Value.cast(each), "duid", None): path[0]
            for path, m, each in ports
            if m.flow == In
        }
        self._add_fragment(Fragment.get(component, _Platform()))

    def _add_fragment(self, fragment: Any) -> None:
        if getattr(fragment, "type", None) == _REPEATED:
            use = Repeated(fragment.parameters["drivers"], fragment.ports)
            outputs = (name for name, (_, way) in use.ports.items() if way == "o")
            self.results |= {use.ports[name][0].duid: (use, name) for name in outputs}
        for port in getattr(fragment, "_read_ports", ()):
            self.reads[port._data.duid] = fragment, port
        for domain, statements in fragment.statements.items():
            self._add_statements(statements, None, self.comb if domain == "comb" else self.sync)
        for each, *_ in fragment.subfragments:
            self._add_fragment(each)

    def _add_statements(
        self, statements: Any, case: Case | None, domain: dict[int, list[Assignment]]
    ) -> None:
        for each in statements:
            if isinstance(each, ast.Assign):
                whole = Assignment(0, len(each.lhs), each.rhs, 0, case)
                for signal, assignment in _targets(each.lhs, whole):
                    domain[signal.duid].append(assignment)
            elif isinstance(each, ast.Switch):
                for inner, (_, body, _) in zip(cases(each, case), each.cases, strict=True):
                    self._add_statements(body, inner, domain)


def cases(switch: Any, within: Case | None) -> list[Case]:
    """Those of a statement or a value that chooses."""
    patterns = [each[0] for each in switch.cases]
    return [Case(within, switch.test, patterns[: n + 1]) for n in range(len(patterns))]


def _targets(target: Any, assigned: Assignment) -> Iterator[tuple[Any, Assignment]]:
    """What assigning to these bits of `target` does to its signals."""
    start, stop, value, offset, case = assigned

    def moved(part: Any, by: int, case: Case | None) -> Iterator[tuple[Any, Assignment]]:
        first, end = max(start + by, 0), min(stop + by, len(part))
        if first < end:
            yield from _targets(
                part, Assignment(first, end, value, offset + first - start - by, case)
            )

    match target:
        case Signal():
            yield target, assigned
        case ast.Slice():
            yield from moved(target.value, target.start, case)
        case ast.Operator():
            yield from moved(target.operands[0], 0, case)
        case ast.Concat():
            at = 0
            for part in target.parts:
                yield from moved(part, -at, case)
                at += len(part)
        case ast.Part():
            bits = len(target.offset)
            for index, at in enumerate(range(0, len(target.value), target.stride)[: 1 << bits]):
                pattern = f"{index:0{bits}b}"[:bits]
                yield from moved(target.value, at, Case(case, target.offset, [(pattern,)]))
        case ast.SwitchValue():
            for inner, (_, part) in zip(cases(target, case), target.cases, strict=True):
                yield from moved(part, 0, inner)


def _repeated(drivers: Drivers, /, **ports: Any) -> Instance:
    """Its `drivers` are a parameter, since a `ResetInserter` copies it as a plain instance."""
    members = drivers.component.signature.members
    pins: Any = (("i" if members[n].flow == In else "o", n, each) for n, each in ports.items())
    parameter: Any = ("p", "drivers", drivers)
    return Instance(_REPEATED, parameter, *pins)


class _Platform:
    """Blocks leave their assertions out when they see one."""

    def get_repeated(self, name: str, component: Any) -> Callable[..., Instance]:
        drivers = Drivers(component)
        return lambda **ports: _repeated(drivers, **ports)
