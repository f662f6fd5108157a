"""Amaranth's netlist as plain cells: statements become multiplexers, and constants are folded.

A net is an integer, as in that netlist, which is private to Amaranth 0.5: the constant 0 or 1, or a
cell's number above 16 bits that say which of its outputs. A negative net is a bit of a signal.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, reduce
from importlib import import_module
from itertools import count, groupby, pairwise, repeat
from typing import Any

from amaranth.hdl import Signal

from rasterloom.gen.export.folding import Word, folded, significant

ast: Any = import_module("amaranth.hdl._ast")
ir: Any = import_module("amaranth.hdl._ir")
nir: Any = import_module("amaranth.hdl._nir")

# A bit of the result needs that bit of each operand, or that bit and those below it.
BITWISE = frozenset({"m", "~", "&", "|", "^", "register", "kept"})
CARRYING = frozenset({"+", "-", "*", "<<"})
OUTSIDE = -1  # the module that drives the top's inputs

# The arms that lead to an assignment, from the outermost statement inwards, and what it assigns.
_Guarded = tuple[Word, Word]


@dataclass(slots=True, eq=False)
class Cell:
    """`words` are the operands of a bitwise or carrying operator. `controls` are needed whole."""

    operator: str
    width: int
    module: int
    words: list[Word]
    controls: list[Word]
    detail: Any = None


def outputs(number: int, start: int, stop: int) -> Word:
    return tuple(range((number << 16) + start, (number << 16) + stop))


def _value(nets: Iterable[int]) -> Any:
    """Amaranth's own constructor checks each net's type, which takes a third of its time."""
    return tuple.__new__(nir.Value, nets)


class _Netlist(nir.Netlist):  # type: ignore[misc]
    def add_value_cell(self, width: int, cell: Any) -> Any:
        assert width <= 1 << 16
        return _value(map(nir.Net, outputs(self.add_cell(cell), 0, width)))


class _Emitter(ir.NetlistEmitter):  # type: ignore[misc]
    """Amaranth's, with short cuts for what is most common."""

    def __init__(self, design: Any) -> None:
        super().__init__(_Netlist(), design)
        self.late_net_to_signal = self.netlist.late_to_signal
        self.signals: dict[int, Word] = {}  # by `duid`

    def emit_signal_fields(self) -> None:
        """Only waveform viewers need these."""

    def emit_signal(self, signal: Any) -> Any:
        if signal.duid not in self.signals:
            netlist, end = self.netlist, self.netlist.last_late_net
            netlist.last_late_net -= len(signal)
            nets = _value(map(nir.Net, range(netlist.last_late_net, end)))
            netlist.late_to_signal.update(zip(nets, zip(repeat(signal), count()), strict=False))
            self.signals[signal.duid] = netlist.signals[signal] = nets
        return self.signals[signal.duid]

    def emit_rhs(self, module: int, value: Any) -> Any:
        if type(value) is Signal:
            return self.emit_signal(value), value.shape().signed
        if type(value) is ast.Slice:
            return _value(
                tuple(self.emit_rhs(module, value.value)[0])[value.start : value.stop]
            ), False
        return super().emit_rhs(module, value)

    def extend(self, value: Any, signed: bool, width: int) -> Any:
        return _value((*value, *[value[-1] if signed else nir.Net(0)] * (width - len(value))))


class Cells:
    """Of a prepared Amaranth `design`. Assertions and prints are for its simulator, and left out.

    Attributes:
        live: the nets that reach an output.
        drivers: for each signal, its assignments by module and domain.
        modules: the number of each fragment's module.
    """

    def __init__(self, design: Any) -> None:
        emitter = _Emitter(design)
        self.netlist = netlist = emitter.netlist
        self._signals = emitter.signals
        emitter.emit_fragment(design.fragment, None)
        self.modules: dict[Any, int] = emitter.fragment_module_idx
        self.drivers = emitter.drivers
        self._same: dict[int, int] = dict(netlist.connections)
        self._module = 0
        self._path, self._exclusive = cache(self._path_to), cache(self._is_exclusive)

        self.cells = [Cell("input", 0, OUTSIDE, [], [])] * len(netlist.cells)
        for number, cell in enumerate(netlist.cells):
            self._module = cell.module_idx
            if isinstance(made := self._convert(cell), Cell):
                self.cells[number] = made
            else:
                self._same.update(zip(outputs(number, 0, len(made)), made, strict=True))
        for signal, fragment in design.signal_lca.items():
            if signal.attrs:
                self._keep(signal, self.modules[fragment])
        self._fold()
        self.live = self._reached()
        for number, cell in enumerate(self.cells):
            # The lowest bit of a shifted word is an entry of a table.
            indexed = cell.operator == "u>>" and cell.width == 1 << min(len(cell.controls[1]), 16)
            if indexed and self.live.isdisjoint(outputs(number, 1, cell.width)):
                cell.operator, cell.width = "select", 1

    def assigned(self, signal: Any) -> Word:
        """What `signal` is assigned, which may be another signal."""
        return tuple(map(self.netlist.connections.get, self._signals[signal.duid]))

    def nets(self, signal: Any) -> Word:
        return self._resolved(self._signals.get(signal.duid, ()))

    def _resolved(self, word: Word) -> Word:
        same = self._same
        for turn in count():
            if same.keys().isdisjoint(word):
                break
            if turn == 1000:  # The check is slow, and a ring of plain wires would never end.
                self.netlist.check_comb_cycles()
            word = tuple(map(same.get, word, word))
        return tuple(word)

    def _cell(self, operator: str, *operands: Iterable[int], detail: Any = None) -> Cell:
        words = [*map(tuple, operands)]
        if operator == "m":
            return Cell(operator, len(words[1]), self._module, words[1:], words[:1])
        if operator in BITWISE | CARRYING:
            split = 1 if operator in ("<<", "register") else 2
            return Cell(operator, len(words[0]), self._module, words[:split], words[split:], detail)
        return Cell(operator, len(words[0]) if operator[1:] == ">>" else 1, self._module, [], words)

    def _add(self, cell: Cell) -> Word:
        self.cells.append(cell)
        return outputs(len(self.cells) - 1, 0, cell.width)

    def _apply(self, operator: str, *operands: Iterable[int]) -> Word:
        return self._add(self._cell(operator, *operands))

    def _convert(self, cell: Any) -> Cell | Word:
        """The cell that takes its place, or else the nets that do."""
        match cell:
            case nir.Operator() if cell.operator[1:] not in ("//", "%"):
                return self._cell(cell.operator.replace("b", "r|"), *cell.inputs)
            case nir.FlipFlop():
                return self._cell("register", cell.data, [cell.clk], [cell.arst], detail=cell)
            case nir.Matches():
                tests = [self._matches(tuple(cell.value), each) for each in cell.patterns]
                return reduce(lambda a, b: self._apply("|", a, b), tests or [(0,)])
            case nir.AssignmentList():
                return self._assigned(cell)
            case nir.Part():
                return self._part(cell)
            case nir.SyncReadPort():
                controls = [tuple(cell.addr) or (0,), (cell.en,), (cell.clk,)]
                detail = cell.clk_edge, self.netlist.cells[cell.memory]
                return Cell("rom", cell.width, self._module, [], controls, detail)
            case nir.Instance():
                width = sum(width for _, width in cell.ports_o.values())
                return Cell("instance", width, self._module, [], [*cell.ports_i.values()], cell)
            case nir.Operator():
                raise NotImplementedError("no Verilog is written for `//` or `%`; use `ir.divide`")
            case nir.SyncWritePort() | nir.AsyncReadPort() | nir.IOBuffer() | nir.AnyValue():
                raise NotImplementedError(f"no Verilog is written for {type(cell).__name__}")
        return ()

    def _matches(self, value: Word, pattern: str) -> Word:
        places = [at for at, digit in enumerate(reversed(pattern)) if digit != "-"]
        tested, wanted = [value[at] for at in places], [int(pattern[~at]) for at in places]
        return tuple(tested) if wanted == [1] else self._apply("==", tested, wanted)

    def _part(self, cell: Any) -> Word:
        """An indexed part-select that is never out of range, and whose index needs no product."""
        value, width, stride = tuple(cell.value), cell.width, cell.stride
        fill = value[-1:] if cell.value_signed else (0,)
        bits = min((max(len(value) - 1, 0) // stride).bit_length(), len(cell.offset))
        index, beyond = tuple(cell.offset[:bits]), cell.offset[bits:]
        value = (value + fill * ((stride << bits) + width))[: (stride << bits) - stride + width]
        if bits and width:
            if stride & (stride - 1):
                starts, stride = range(0, stride << bits, stride), 1 << (width - 1).bit_length()
                gap = (0,) * (stride - width)
                value = tuple(net for at in starts for net in value[at : at + width] + gap)
            index = (0,) * (stride.bit_length() - 1) + index
            value += (0,) * ((1 << len(index)) - len(value))
            index += (0,) * ((len(value) - 1).bit_length() - len(index))
            value = self._add(Cell("select", width, self._module, [], [value, index]))
        return self._apply("m", self._apply("r|", beyond), fill * width, value)

    def _assigned(self, cell: Any) -> Word:
        """Bits that are assigned together share their multiplexers."""
        spans = [(each.start, each.start + len(each.value)) for each in cell.assignments]
        cuts = sorted({0, len(cell.default)}.union(*spans))
        after = dict(pairwise(cuts))
        found: dict[int, list[_Guarded]] = defaultdict(list)
        for each, (start, stop) in zip(cell.assignments, spans, strict=True):
            at, value = start, tuple(each.value)
            while at < stop:
                found[at].append((self._path(each.cond), value[at - start : after[at] - start]))
                at = after[at]
        default = tuple(cell.default)
        parts = (self._decided(default[at:stop], found[at]) for at, stop in after.items())
        return tuple(net for part in parts for net in part)

    def _path_to(self, arm: int) -> Word:
        return () if arm == 1 else (*self._path(self.netlist.cells[arm >> 16].en), arm)

    def _is_exclusive(self, switch: int) -> bool:
        cases = [self.netlist.cells[net >> 16] for net in self.netlist.cells[switch].inputs]
        patterns = [each for case in cases for each in getattr(case, "patterns", ())]
        return "-" not in "".join(patterns) and len({*patterns}) == len(patterns)

    def _decided(self, value: Word, assignments: list[_Guarded]) -> Word:
        """What `value` becomes by `assignments`, of which the last that applies wins."""
        for switch, group in groupby(assignments, lambda each: each[0] and each[0][0] >> 16):
            if not isinstance(switch, int):
                value = [*group][-1][1]
                continue
            arms: dict[int, list[_Guarded]] = defaultdict(list)
            for path, word in group:
                arms[path[0] & 0xFFFF].append((path[1:], word))
            flags, before, last = self.netlist.cells[switch].inputs, value, max(arms)
            apart = self._exclusive(switch) and 1 not in flags[: last + 1]
            for arm in sorted(arms if apart else range(last + 1), reverse=True):
                value = self._choice((flags[arm],), self._decided(before, arms[arm]), value)
        return value

    def _choice(self, flag: Word, then: Word, otherwise: Word) -> Word:
        """Nested choices with one outcome in common are one choice."""
        if flag == (1,) or then == otherwise:
            return then
        for inner, common in ((then, otherwise), (otherwise, then)):
            cell = self.cells[max(inner[0], 0) >> 16]
            whole = cell.operator == "m" and inner == outputs(inner[0] >> 16, 0, cell.width)
            if whole and cell.words[1] == common:
                if inner is not then and {*common} <= {0, 1}:
                    break  # That would hide a reset.
                outer = flag if inner is then else self._apply("~", flag)
                both = self._apply("&", outer, cell.controls[0])
                return self._apply("m", both, cell.words[0], common)
        return self._apply("m", flag, then, otherwise)

    def _keep(self, signal: Any, module: int) -> None:
        """A signal with attributes needs a wire of its own, if it is not a register."""
        self._module, source = module, self.assigned(signal)
        if source and self.cells[max(source[0], 0) >> 16].operator != "register":
            kept = dict(zip(self._signals[signal.duid], self._apply("kept", source), strict=True))
            self._same |= kept
            self.netlist.connections |= kept

    def _fold(self) -> None:
        """Over and over, but only where an operand has changed."""
        pending, replaced = dict(enumerate(self.cells)), self._same.keys()
        stale = [*pending]
        while stale:
            for number in stale:
                cell = pending[number]
                cell.words = [*map(self._resolved, cell.words)]
                cell.controls = [*map(self._resolved, cell.controls)]
                if nets := folded(cell.operator, *cell.controls, *cell.words):
                    self._same.update(zip(outputs(number, 0, cell.width), nets, strict=False))
                    del pending[number]
                elif cell.operator == "m":
                    self._narrow(number, cell)
            stale = [
                number
                for number, cell in pending.items()
                if not all(map(replaced.isdisjoint, cell.words + cell.controls))
            ]

    def _narrow(self, number: int, cell: Cell) -> None:
        """A choice between words that are extended with zeros is extended so too."""
        a, b = cell.words
        width = max(len(significant(each, signed=False)) for each in (a, b))
        self._same |= dict.fromkeys(outputs(number, width, cell.width), 0)
        cell.width, cell.words = width, [a[:width], b[:width]]

    def _reached(self) -> set[int]:
        pending = [
            net for word in self.netlist.top.ports_o.values() for net in self._resolved(word)
        ]
        for number, cell in enumerate(self.cells):
            if cell.operator == "instance" and (cell.detail.ports_io or not cell.width):
                pending.append(number << 16)
        live, cells, seen = {0, 1}, self.cells, set()
        while pending:
            if (net := pending.pop()) in live:
                continue
            live.add(net)
            cell, bit = cells[number := net >> 16], net & 0xFFFF
            for word in cell.words:
                pending.append(word[bit])
            if bit and cell.operator in CARRYING:
                pending.append(net - 1)
            if number not in seen:
                seen.add(number)
                for word in cell.controls:
                    pending += word
        return live - {0, 1}
