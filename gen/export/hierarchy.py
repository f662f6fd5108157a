"""Which cells each module has, and which nets cross its boundary under what names."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any

import amaranth
from amaranth.hdl import Signal, Value
from amaranth.lib import wiring

from rasterloom.gen.export.cells import Cells, outputs
from rasterloom.gen.export.expressions import Wire
from rasterloom.gen.export.folding import Word
from rasterloom.gen.export.names import Source, fields, heading

# Amaranth gives these as the source of streams, structures' assignments and state machines.
_NO_AUTHORS = (*amaranth.__path__, contextlib.__file__)


@dataclass(eq=False)
class Scope:
    """One of Amaranth's modules, with the live logic that it has.

    Attributes:
        signals: all that it uses, each with its name here.
        ports: the signals after which to name its ports, in order.
        titles: the comment that heads each signal's logic, by its `duid`.
        instances: the name and source of each cell that is one, by its number.
        driven: the nets of its other cells.
        uses: how often each net is an operand of its cells.
    """

    name: str
    source: Source
    signals: list[tuple[str, Any]] = field(default_factory=list)
    ports: list[tuple[str, Any]] = field(default_factory=list)
    titles: dict[int, str] = field(default_factory=dict)
    children: list["Scope"] = field(default_factory=list)
    instances: dict[int, tuple[str, Source]] = field(default_factory=dict)
    driven: set[int] = field(default_factory=set)
    uses: Counter[int] = field(default_factory=Counter)
    inputs: set[int] = field(default_factory=set)
    outputs: set[int] = field(default_factory=set)


def hierarchy(design: Any, cells: Cells) -> Scope:
    """The top. A module with no logic of its own leaves its contents to its parent."""
    modules = cells.netlist.modules
    scopes = [Scope(each.name[-1], each.cell_src_loc or each.src_loc) for each in modules]
    labels: list[dict[int, str]] = [{} for _ in scopes]
    for fragment, number in cells.modules.items():
        found, ports = design.fragments[fragment], _ports(fragment)
        if found.parent:
            outer = {port.duid: f"{found.name[-1]}_{name}" for name, port in ports if name}
            known = labels[cells.modules[found.parent]]
            known |= {duid: outer[duid] for duid in outer.keys() - known.keys()}
        if found.name == modules[number].name:
            scopes[number].ports = ports
            labels[number] |= {port.duid: name for name, port in ports if name}
    for number, (scope, module, names) in enumerate(zip(scopes, modules, labels, strict=True)):
        signals = sorted(module.signal_names, key=lambda each: (each.duid in names, each.duid))
        scope.signals = [(names.get(each.duid, each.name), each) for each in signals]
        scope.titles = _titles(signals, names, number, cells)

    for number in sorted({net >> 16 for net in cells.live} - {0}):
        cell = cells.cells[number]
        scope = scopes[cell.module]
        if cell.operator == "instance":
            name, path = cell.detail.name, modules[cell.module].name
            if cell.detail.ports_io:  # It goes beside its pads.
                scope, name = scopes[0], "_".join([*path[1:], name])
            scope.instances[number] = name, cell.detail.src_loc
        else:
            nets = cells.live.intersection(outputs(number, 0, cell.width))
            scope.driven |= nets
            for word in cell.words:
                whole = len(nets) == len(word)
                scope.uses.update(word if whole else [word[net & 0xFFFF] for net in nets])
            for word in cell.controls:
                scope.uses.update(word)

    for scope, module in zip(scopes[:0:-1], modules[:0:-1], strict=True):
        parent = scopes[module.parent]
        if scope.driven or len(scope.instances) > (not scope.children):
            parent.children.insert(0, scope)
        else:
            parent.children[:0] = scope.children
            parent.instances |= dict.fromkeys(scope.instances, (scope.name, scope.source))
    within: dict[Scope, set[int]] = {}
    _find_inputs(scopes[0], cells, within)
    top = (cells.nets(port) for _, port, _ in design.ports if isinstance(port, Signal))
    scopes[0].outputs = within[scopes[0]] & {net for nets in top for net in nets}
    _find_outputs(scopes[0], within)
    return scopes[0]


def _ports(fragment: Any) -> list[tuple[str, Any]]:
    """Clocks and resets, which go by their own names, then the members of its signature."""
    domains = (domain for _, domain in sorted(fragment.domains.items()))
    found = [("", each) for d in domains for each in (d.clk, d.rst) if each is not None]
    for origin in fragment.origins or ():
        if isinstance(getattr(origin, "signature", None), wiring.Signature):
            for path, _, value in origin.signature.flatten(origin):
                if isinstance(port := Value.cast(value), Signal):
                    found.append(("_".join(map(str, path)), port))
    return found


def _titles(signals: list[Any], ports: Container[int], module: int, cells: Cells) -> dict[int, str]:
    """A signal that a compiler made has its line in another file than the statement that drives it.

    The rest are written by hand, and those of one file go together, under the span of their lines.
    """
    titles, files = {}, {}
    lines: dict[str, list[int]] = defaultdict(list)
    for signal in signals:
        for (owner, _), driver in cells.drivers.get(signal, {}).items():
            if owner == module:
                origin, written = signal.src_loc[0], (each.src_loc for each in driver.assignments)
                own = [each for each in written if not each[0].startswith(_NO_AUTHORS)]
                file = own[0][0] if own else origin
                if origin == file or signal.duid in ports or origin.startswith(_NO_AUTHORS):
                    files[signal.duid] = file
                    lines[file] += [line for name, line in own if name == file]
                if origin == contextlib.__file__ and driver.assignments:
                    # So that a critical path names the state machine, by its first transition.
                    signal.src_loc = cells.netlist.cells[driver.assignments[0].cond.cell].src_loc
                titles[signal.duid] = heading(signal.src_loc)
    spans = {file: heading((file, min(each)), max(each)) for file, each in lines.items() if each}
    if spans:
        usual = spans[max(spans, key=lambda file: len(lines[file]))]
        titles |= {duid: spans.get(file, usual) for duid, file in files.items()}
    return titles


def _find_inputs(scope: Scope, cells: Cells, within: dict[Scope, set[int]]) -> None:
    own = within[scope] = set(scope.driven)
    for number in scope.instances:
        own.update(outputs(number, 0, cells.cells[number].width))
        for word in cells.cells[number].controls:
            scope.uses.update(word)
    for child in scope.children:
        _find_inputs(child, cells, within)
        own |= within[child]
        scope.uses.update(child.inputs)
    scope.inputs = scope.uses.keys() - own - {0, 1}


def _find_outputs(scope: Scope, within: dict[Scope, set[int]]) -> None:
    scope.uses.update(scope.outputs)
    for child in scope.children:
        child.outputs = scope.uses.keys() & within[child]
        _find_outputs(child, within)


def claimed(name: str, signal: Any, nets: Word, wanted: set[int], *, mixed: bool) -> Iterator[Wire]:
    """Takes the signal's `nets` out of `wanted`, as a wire for each unbroken run within a field.

    Unless it may be `mixed`, a run is of neighbouring outputs of one cell.
    """
    if wanted.isdisjoint(nets):
        return
    for suffix, first, end in fields(signal):
        start, stem = first, name.removesuffix("_payload") if suffix else name
        while start < end:
            stop = start
            while stop < end and nets[stop] in wanted:
                if not mixed and nets[stop] - stop != nets[start] - start:
                    break
                wanted.remove(nets[stop])
                stop += 1
            if stop > start:
                yield Wire(stem + suffix, nets[start:stop], signal.src_loc, start - first)
            start = max(stop, start + 1)
