"""Writes one Verilog module: its ports, declarations, logic by source line, and instances."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

from rasterloom.gen.attribution import SHELL, charged, owner
from rasterloom.gen.export import statements
from rasterloom.gen.export.cells import BITWISE, Cells, outputs
from rasterloom.gen.export.expressions import Expressions, Wire, literal
from rasterloom.gen.export.folding import Word, is_constant, value_of
from rasterloom.gen.export.hierarchy import Scope, claimed
from rasterloom.gen.export.names import Names, Source, escaped, heading
from rasterloom.gen.export.statements import If, Update, indented, wrapped

_LONGEST_IF = 32  # branches of a register's `else if`, after which the rest is an expression
_Node = TypeVar("_Node")


class Written(NamedTuple):
    """A module. `text` follows its name. `sources` and `owners` are by each wire's dotted path."""

    text: str
    ports: list[tuple[str, Wire]]  # with their directions
    names: set[str]
    sources: dict[str, str]
    instantiates: list[str]
    owners: Mapping[str, str] = {}


@dataclass(eq=False)
class _Step:
    """Statements that define `wire`, or else an instance."""

    title: str
    wire: Wire | None = None
    value: str = ""
    lines: list[str] = field(default_factory=list)
    updates: list[tuple[str, Update]] = field(default_factory=list)  # with their events
    needs: list[Wire] = field(default_factory=list)


class ModuleWriter:
    """`define` takes a module that is written and the name wished for it, and gives its name.

    `known` has the modules that instances may be of. A top's ports are `fixed`, with directions.
    """

    def __init__(
        self,
        scope: Scope,
        cells: Cells,
        define: Callable[[str, Written], str],
        known: Mapping[str, Written],
        fixed: list[tuple[str, Wire]] | None = None,
    ) -> None:
        self._scope, self._cells, self._define, self._known = scope, cells, define, known
        self._names, self._fixed = Names(), bool(fixed)
        self._logic = Expressions(cells, self._names, scope.uses)
        self._sources: dict[str, str] = {}
        self._owners: dict[str, str] = {}
        self._instantiates: list[str] = []
        self._declared: dict[Wire, str] = {}  # ahead of the logic, as a `wire` or a `reg`
        self._power_on: list[str] = []
        self._ports = {wire: way for way, wire in fixed or self._find_ports()}
        self._undriven = {w.nets: w for w, way in self._ports.items() if way == "output"}
        self._wishes = {wire: wire.name for wire in self._ports}
        for wire, way in self._ports.items():
            wire.name = self._names.exact(wire.name) if fixed else self._names.fresh(wire.name)
            if way == "input":
                self._logic.place(wire)
        if fixed:
            self._names.taken.add(scope.name)  # Lint objects to a wire that is named as the top.

    def write(self) -> Written:
        instances = [*self._instances()]
        self._charge_results()
        steps = [self._step(wire) for wire in self._named()]
        for wire, way in self._ports.items():
            is_pad, defined = wire.nets[0] < 0, self._logic.holder(wire.nets[0]) is wire
            if way == "output" and not is_pad and not defined:
                steps.append(self._step(wire))
        for wire, write in instances:
            self._logic.user, self._logic.needs = wire, {}
            steps.append(_Step(wire.title, lines=write(), needs=[*self._logic.needs]))
        added = [self._step(wire) for wire in self._logic.added]
        ordered = self._ordered(steps + added)

        body = []
        for title, group in groupby(ordered, lambda step: step.title):
            body += ["", title, *self._group([*group])]
        if self._power_on:
            body += ["", "// Power-on values", *statements.initial(self._power_on)]
        ports, head = self._header()
        for wire in (*self._ports, *self._declared, *(s.wire for s in ordered if s.wire)):
            self._sources[path := wire.name.strip("\\ ")] = "{}:{}".format(*wire.source)
            if payer := owner(wire.source):
                self._owners[path] = payer
        lines = ["(", *indented(ports), ");", *indented(head + body)]
        text = "\n".join([*lines, "endmodule", ""])
        ways = [(way, wire) for wire, way in self._ports.items()]
        return Written(
            text, ways, self._names.taken, self._sources, self._instantiates, self._owners
        )

    def _header(self) -> tuple[list[str], list[str]]:
        """The ports, of which a top has one a line, and the declarations that follow them."""
        ports, inner, marks = [], [], []
        for wire, way in self._ports.items():
            ports.append((f"{way} {self._declared.get(wire, 'wire')}", wire))
            marks += self._unused(wire) if way == "input" and wire.nets[0] > 0 else []
        for wire, kind in self._declared.items():
            if wire not in self._ports:
                inner.append((statements.attributes(wire.attributes) + kind, wire))
                marks += self._unused(wire)
        groups = [[each] for each in ports] if self._fixed else [ports]
        lines = [line for group in groups for line in statements.declarations(group, ",")]
        lines[-1:] = [each[:-1] for each in lines[-1:]]
        states = [
            f"localparam [{len(nets) - 1}:0] {name} = {literal(value_of(nets), len(nets))};"
            for (_, nets), name in self._logic.states.items()
        ]
        return lines, states + statements.declarations(inner, ";") + marks

    def _find_ports(self) -> Iterator[tuple[str, Wire]]:
        scope = self._scope
        wanted = {"input": set(scope.inputs), "output": set(scope.outputs)}
        for name, signal in scope.ports + scope.signals:
            if any(wanted.values()):
                nets = self._cells.nets(signal)
                for way, rest in wanted.items():
                    for wire in claimed(name or signal.name, signal, nets, rest, mixed=True):
                        wire.title = scope.titles.get(signal.duid, "")
                        yield way, wire
        for way, rest in wanted.items():
            for _, run in groupby(enumerate(sorted(rest)), lambda each: each[1] - each[0]):
                yield way, Wire(way[:-3], tuple(net for _, net in run), charged(scope.source, None))

    def _own(self, wire: Wire, *, any_name: bool = False) -> Wire:
        """Names a wire that is driven here. An output with its nets and its name is that wire."""
        port = self._undriven.get(wire.nets)
        if port and (any_name or self._wishes[port] == wire.name) and not wire.attributes:
            wire = self._undriven.pop(wire.nets)
        else:
            wire.name = self._names.fresh(wire.name)
        return self._logic.place(wire)

    def _named(self) -> list[Wire]:
        """Logic is named after the signal that it is assigned to, or else one that equals it."""
        cells, wanted, found = self._cells, set(self._scope.driven), []
        for nets_of in (cells.assigned, cells.nets):
            for name, signal in self._scope.signals:
                for wire in claimed(name, signal, nets_of(signal), wanted, mixed=False):
                    if cells.cells[wire.nets[0] >> 16].operator not in BITWISE:
                        whole = self._logic.extent(wire.nets[0])
                        if whole != wire.nets:
                            wire = Wire(f"{wire.name}_full", whole, wire.source)
                            wanted.difference_update(whole)
                    wire.attributes = signal.attrs
                    found.append((signal.duid, owned := self._own(wire)))
                    owned.title = self._scope.titles.get(signal.duid, "")
                    if signal.name.endswith("_state") and len(signal) == len(owned.nets):
                        owned.decoder = signal._decoder
        return [wire for _, wire in sorted(found, key=lambda each: each[0])]

    def _charge_results(self) -> None:
        """A signal that only renames an instance's output gets no wire, so that takes its owner."""
        results = {wire.nets: wire for wire in self._declared}
        for _, signal in self._scope.signals if results else ():
            payer = owner(signal.src_loc)
            if payer not in (None, SHELL) and (wire := results.get(self._cells.nets(signal))):
                wire.source = charged(wire.source, payer)

    def _instances(self) -> Iterator[tuple[Wire, Callable[[], list[str]]]]:
        """Their outputs get wires at once. Their inputs can be written when all else has too."""
        for child in self._scope.children:
            written = ModuleWriter(child, self._cells, self._define, self._known).write()
            pins = [(way, wire.name, wire.nets) for way, wire in written.ports]
            yield self._instance(self._define(child.name, written), child.name, child.source, pins)
        for number, (name, source) in sorted(self._scope.instances.items()):
            cell = self._cells.cells[number]
            made = cell.detail
            inputs = zip(made.ports_i, cell.controls, strict=True)
            pins = [("input", escaped(pin), nets) for pin, nets in inputs]
            for pin, (start, width) in made.ports_o.items():
                pins.append(("output", escaped(pin), outputs(number, start, start + width)))
            yield self._instance(made.type, name, source, pins, made)

    def _instance(
        self,
        kind: str,
        wish: str,
        source: Source,
        pins: list[tuple[str, str, Word]],
        made: Any = None,
    ) -> tuple[Wire, Callable[[], list[str]]]:
        inner = self._known.get(kind)
        name = self._names.fresh(wish, avoiding=inner.names if inner else ())
        self._instantiates.append(kind)
        if inner:
            self._sources |= {f"{name}.{path}": at for path, at in inner.sources.items()}
            self._owners |= {f"{name}.{path}": at for path, at in inner.owners.items()}
        # What a module gives has its own owner inside it, and a RAM is its readers'.
        outside, results = charged(source, None), {}
        for way, pin, nets in pins:
            if way == "output" and nets:
                results[pin] = wire = self._own(Wire(f"{name}_{pin}", nets, outside), any_name=True)
                self._declared[wire] = "wire"

        def lines() -> list[str]:
            joined = [
                (pin, results[pin].name if way == "output" else self._logic.word(nets).text)
                for way, pin, nets in pins
                if nets
            ]
            if not made:
                return statements.instance(kind, name, {}, joined)
            joined += [(escaped(pin), self._pads(nets)) for pin, (nets, _) in made.ports_io.items()]
            module = statements.attributes(made.attributes) + escaped(kind)
            return statements.instance(module, name, made.parameters, joined)

        return Wire(name, (), source, title=heading(source)), lines

    def _pads(self, nets: Any) -> str:
        """The top's wire for a pad has its nets negated, since they are numbered apart."""
        wires = {net: (wire, at) for wire in self._ports for at, net in enumerate(wire.nets)}
        parts = [wire.part(at, at + 1) for wire, at in (wires[~net] for net in reversed(nets))]
        return parts[0] if len(parts) == 1 else f"{{{', '.join(parts)}}}"

    def _step(self, wire: Wire) -> _Step:
        logic, cell = self._logic, self._cells.cells[wire.nets[0] >> 16]
        wire.title = wire.title or heading(wire.source)
        logic.user, logic.needs, step = wire, {}, _Step(wire.title, wire)
        if logic.holder(wire.nets[0]) is not wire:
            step.value = logic.word(wire.nets).text
        elif cell.operator == "register":
            self._declared[wire] = "reg"
            step.updates = [*self._register(wire)]
        elif cell.operator == "rom":
            self._declared[wire] = "reg"
            self._rom(wire, step)
        else:
            step.value = logic.operation(wire.nets).text
        step.needs = [*logic.needs]
        return step

    def _register(self, wire: Wire) -> Iterator[tuple[str, Update]]:
        logic, cells = self._logic, self._cells.cells
        cell, low = cells[wire.nets[0] >> 16], wire.nets[0] & 0xFFFF
        data, (clock, clear) = cell.words[0][low : low + len(wire.nets)], cell.controls
        start = literal(cell.detail.init >> low, len(data))
        self._power_on.append(f"{wire.name} = {start};")
        event = f"{cell.detail.clk_edge}edge {logic.wired(clock)}"
        if clear != (0,):
            flag, usual = logic.wired(clear), self._update(wire.name, wire.nets, data)
            yield f"{event} or posedge {flag}", [If(flag, [f"{wire.name} <= {start};"], usual)]
            return
        at = 0
        for _, run in groupby(data, lambda net: cells[net >> 16].operator == "m" and net >> 16):
            stop = at + len(nets := tuple(run))
            yield event, self._update(wire.part(at, stop), wire.nets[at:stop], nets)
            at = stop

    def _update(self, target: str, held: Word, data: Word, depth: int = 0) -> Update:
        if data == held:
            return []
        choice = self._logic.choice(data) if depth < _LONGEST_IF else None
        if not choice or not any(
            each == held or is_constant(each) or self._logic.choice(each) for each in choice[1:]
        ):
            state = self._logic.state(self._logic.holder(held[0]), data)
            return [f"{target} <= {state or self._logic.word(data).text};"]
        flag = self._logic.word(choice[0])
        then, otherwise = (self._update(target, held, each, depth + 1) for each in choice[1:])
        return [If(flag.text, then, otherwise) if then else If(f"~{flag.within()}", otherwise, [])]

    def _rom(self, wire: Wire, step: _Step) -> None:
        cell, logic = self._cells.cells[wire.nets[0] >> 16], self._logic
        (address, enable, clock), (edge, memory) = cell.controls, cell.detail
        name = self._names.fresh(memory.name)
        words = [
            f"{name}[{at}] = {literal(each, cell.width)};" for at, each in enumerate(memory.init)
        ]
        declared = f"reg [{cell.width - 1}:0] {name} [0:{memory.depth - 1}];"
        step.lines = [statements.attributes(memory.attributes) + declared]
        step.lines += statements.initial(words)
        read: Update = [f"{wire.name} <= {name}[{logic.word(address).text}];"]
        if enable != (1,):
            read = [If(logic.word(enable).text, read, [])]
        step.updates = [(f"{edge}edge {logic.wired(clock)}", read)]

    def _ordered(self, steps: list[_Step]) -> list[_Step]:
        """By title, and each after the wires that it reads. One that reads itself is declared."""
        defining = {step.wire: step for step in steps if step.value}
        before = {step: [defining[w] for w in step.needs if w in defining] for step in steps}
        titles: dict[str, list[str]] = defaultdict(list)
        for step in steps:
            titles[step.title] += [each.title for each in before[step]]
        rank = {title: at for at, title in enumerate(_depth_first(titles))}
        by_title = sorted(steps, key=lambda step: rank[step.title])
        order = _depth_first({step: before[step] for step in by_title})
        written: set[_Step] = set()
        for step in order:
            early = (each.wire for each in before[step] if each.wire and each not in written)
            self._declared |= dict.fromkeys(early, "wire")
            written.add(step)
        return order

    def _group(self, steps: list[_Step]) -> list[str]:
        lines: list[str] = []
        clocked: dict[str, Update] = defaultdict(list)
        for step in steps:
            lines += step.lines
            for event, update in step.updates:
                clocked[event] += update
            if (wire := step.wire) and step.value:
                if wire in self._ports or wire in self._declared:
                    lines += wrapped(f"assign {wire.name} = {step.value};")
                else:
                    first, *rest = wrapped(f"wire {wire.declared} = {step.value};")
                    lines += [statements.attributes(wire.attributes) + first, *rest]
                    lines += self._unused(wire)
        for event, updates in clocked.items():
            lines += statements.always(event, updates) if updates else []
        return lines

    def _unused(self, wire: Wire) -> list[str]:
        """Lint takes a wire with `unused` in its name as a mark that this is meant."""
        if not (parts := [*statements.unused(wire)]):
            return []
        width, name = (
            len(wire.nets) - wire.read.bit_count(),
            self._names.fresh(f"unused_{wire.name}"),
        )
        value = parts[0] if len(parts) == 1 else f"{{{', '.join(parts)}}}"
        return wrapped(f"wire {f'[{width - 1}:0] ' * (width > 1)}{name} = {value};")


def _depth_first(before: Mapping[_Node, list[_Node]]) -> list[_Node]:
    """The keys in their order, but each after those listed for it, unless they form a ring."""
    import networkx as nx  # Slow to import, and a run from the cache does without.

    return [*nx.dfs_postorder_nodes(nx.from_dict_of_lists({**before}, nx.DiGraph))]
