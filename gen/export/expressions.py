"""Verilog expressions for a module's nets.

Every wire is unsigned and every operand has its operator's width, so an expression means the same
wherever it stands. The few that would not are given wires of their own.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rasterloom.gen.export.cells import BITWISE, CARRYING, Cell, Cells, outputs
from rasterloom.gen.export.folding import (
    ORDERINGS,
    Word,
    folded,
    is_constant,
    significant,
    value_of,
)
from rasterloom.gen.export.names import Names, Source

_DEEPEST = 8  # operators within one another
_WIDEST_LITERAL = 256
_NEVER_INLINE = frozenset({"register", "rom", "kept", "*", "s>>"})
# A condition of this many such operators is clearer written out than named.
_SHORT_CONDITION, _CONDITIONS = 3, frozenset({"~", "&", "|", "==", "!=", "r|", "r&"})
_NOUNS = {"+": "sum", "-": "difference", "*": "product", "m": "choice"}


@dataclass(eq=False)
class Wire:
    """A wire, register or port. Its bits count from `low`, as in the signal that it is part of."""

    name: str
    nets: Word
    source: Source
    low: int = 0
    attributes: Mapping[str, Any] = field(default_factory=dict)
    title: str = ""  # the comment under which it is defined
    decoder: Any = None  # of a state machine, from a number to "STATE/number"
    read: int = 0  # a mask

    @property
    def declared(self) -> str:
        high = self.low + len(self.nets) - 1
        return f"[{high}:{self.low}] {self.name}" if high else self.name

    def part(self, start: int, stop: int) -> str:
        if stop - start == len(self.nets):
            return self.name
        high = f"{self.low + stop - 1}:" if stop - start > 1 else ""
        return f"{self.name}[{high}{self.low + start}]"


class Text(NamedTuple):
    text: str
    operator: str = ""  # the outermost, unless it needs no parentheses anywhere

    def within(self, *bare: str) -> str:
        return self.text if self.operator in ("", *bare) else f"({self.text})"


def literal(value: int, width: int) -> str:
    value %= 1 << width
    return f"{width}'{'b' if width == 1 else 'd'}{value}" if value < 4096 else f"{width}'h{value:x}"


class Expressions:
    """A net that has no wire is written out where it is used, or else given a wire then.

    Attributes:
        user: what is being written, after which new wires are named.
        needs: the wires that have been read since it was last emptied.
        added: the new wires.
        states: the name of each state that is mentioned, by its register and its value.
    """

    def __init__(self, cells: Cells, names: Names, uses: Counter[int]) -> None:
        self._cells, self._live, self._names = cells.cells, cells.live, names
        self._shared = {net >> 16 for net, count in uses.items() if count > 1}
        self._places: dict[int, tuple[Wire, int]] = {}
        self._vectors: dict[Word, Wire] = {}
        self.user = Wire("", (), ("", 0))
        self.needs: dict[Wire, None] = {}
        self.added: list[Wire] = []
        self.states: dict[tuple[Wire, Word], str] = {}

    def place(self, wire: Wire) -> Wire:
        self._places.update((net, (wire, at)) for at, net in enumerate(wire.nets))
        return wire

    def holder(self, net: int) -> Wire | None:
        return self._places[net][0] if net in self._places else None

    def extent(self, net: int) -> Word:
        """The outputs of its cell that must be computed together with `net`."""
        cell, start, stop = self._cells[net >> 16], net, net + 1
        if cell.operator not in BITWISE | CARRYING:
            return outputs(net >> 16, 0, cell.width)
        while start & 0xFFFF and start - 1 in self._live and start - 1 not in self._places:
            start -= 1
        while stop in self._live and stop not in self._places:
            stop += 1
        return tuple(range(start, stop))

    def choice(self, nets: Word) -> tuple[Word, Word, Word] | None:
        """The flag and the alternatives, if `nets` are a multiplexer's that nothing else uses."""
        cell, bits = self._cell_of(nets)
        if cell.operator != "m" or self._run(nets, 0) != len(nets) or not self._inline(nets):
            return None
        return cell.controls[0], cell.words[0][bits], cell.words[1][bits]

    def wired(self, nets: Word) -> str:
        """With no operator in it."""
        return self.word(nets, _DEEPEST).text

    def word(self, nets: Word, depth: int = 0) -> Text:
        parts, at = [], 0
        while at < len(nets):
            net, stop = nets[at], at + 1
            if net < 2:
                while stop < len(nets) and nets[stop] < 2 and stop - at < _WIDEST_LITERAL:
                    stop += 1
                parts.append(Text(literal(value_of(nets[at:stop]), stop - at)))
            elif nets[stop : stop + 1] == (net,):
                while stop < len(nets) and nets[stop] == net:
                    stop += 1
                parts.append(Text(f"{{{stop - at}{{{self.word((net,), depth).text}}}}}"))
            elif net in self._places:
                wire, start = self._places[net]
                stop = at + len(wire.nets) - start
                if nets[at:stop] != wire.nets[start:]:
                    pairs = enumerate(zip((*nets[at:stop], None), wire.nets[start:], strict=False))
                    stop = at + next(length for length, (a, b) in pairs if a != b)
                parts.append(Text(self.read(wire, start, start + stop - at)))
            else:
                run = nets[at : (stop := self._run(nets, at))]
                if not self._inline(run):
                    self._add(self.extent(net))
                    continue
                if depth >= _DEEPEST:
                    self._add(run)
                    continue
                parts.append(self.operation(run, depth + 1))
            at = stop
        if len(parts) == 1:
            return parts[0]
        return Text(f"{{{', '.join([each.text for each in reversed(parts)])}}}")

    def state(self, wire: Wire | None, nets: Word) -> str | None:
        """The name of these `nets` as a value of `wire`, if that is a state machine's register."""
        if not (wire and wire.decoder and is_constant(nets) and len(nets) == len(wire.nets)):
            return None
        if (wire, nets) not in self.states:
            name = wire.decoder(value_of(nets)).rpartition("/")[0]
            self.states[wire, nets] = self._names.fresh(name.upper())
        return self.states[wire, nets]

    def read(self, wire: Wire, start: int, stop: int) -> str:
        wire.read |= (1 << stop) - (1 << start)
        self.needs[wire] = None
        return wire.part(start, stop)

    def operation(self, nets: Word, depth: int = 0) -> Text:
        """What computes `nets`, which are neighbouring outputs of one cell."""
        cell, bits = self._cell_of(nets)
        operator, words = cell.operator, [*(each[bits] for each in cell.words), *cell.controls]
        if operator in {*"&|m+-"} and (same := folded(operator, *words[2:], *words[:2])):
            return self.word(same, depth - 1)  # which holds for these bits of it only
        if operator == "*":
            return self._product(words, depth)
        if operator in ORDERINGS or operator in ("==", "!="):
            return self._comparison(operator, words, depth)
        if operator == "select":
            span = f" +: {cell.width}" * (cell.width > 1)
            return Text(f"{self._vector(words[0])}[{self.word(words[1], depth).text}{span}]")
        if operator in ("<<", "u>>", "s>>"):
            words[1] = significant(words[1], signed=False)
        texts = [self.word(each, depth) for each in words]
        match operator, texts:
            case "kept", [a]:
                return a
            case "m", [a, b, flag] if words[0] == (1,):
                return Text(f"{flag.within('~', '|')} | {b.within('~', '|')}", "|")
            case "m", [a, b, flag] if words[1] == (0,):
                return Text(f"{flag.within('~', '&')} & {a.within('~', '&')}", "&")
            case "m", [a, b, flag]:
                if flag.operator == "~":
                    a, b, flag = b, a, Text(flag.text[1:])
                return Text(f"{flag.within('~')} ? {a.within('~')} : {b.within('~', '?')}", "?")
            case "^", [a, _] if {*words[1]} == {1}:
                return Text(f"~{a.within()}", "~")
            case "s>>", [a, places]:
                return Text(f"$signed({a.text}) >>> {places.within()}", ">>>")
            case _, [a]:
                return Text(operator[-1] + a.within(), "~" if operator == "~" else "unary")
        symbol, (a, b) = operator.lstrip("u"), texts
        either = ("~", symbol) if symbol in ("&", "|", "^") else ("~",)
        left = ("+", "-") if symbol in ("+", "-") else ()
        return Text(f"{a.within(*either, *left)} {symbol} {b.within(*either)}", symbol)

    def _vector(self, nets: Word) -> str:
        """Only a name can be indexed."""
        wire = self._vectors.get(nets) or self.holder(nets[0])
        if not wire or wire.nets != nets or wire.low:
            name = self._names.fresh(f"{self.user.name}_entries")
            wire = self._vectors[nets] = Wire(name, nets, self.user.source, title=self.user.title)
            self.added.append(wire)
        return self.read(wire, 0, len(nets))

    def _product(self, words: list[Word], depth: int) -> Text:
        """Verilog extends the factors, so that synthesis sees how small a multiplier will do."""
        plain, signed = ([significant(each, signed=s) for each in words] for s in (False, True))
        if sum(map(len, signed)) < sum(map(len, plain)):
            return Text(" * ".join([self._signed(each, depth) for each in signed]), "*")
        factors = [self.word(each, depth) for each in plain]
        return Text(" * ".join(f"{{{a.text}}}" if a.operator else a.text for a in factors), "*")

    def _comparison(self, operator: str, words: list[Word], depth: int) -> Text:
        signed = operator[0] == "s" and any(each[-1] for each in words)
        width = max(len(significant(each, signed=signed)) for each in words)
        a, b = (each[:width] for each in words)
        if state := self.state(self.holder(a[0]), b):
            return Text(f"{self.word(a).text} {operator.lstrip('us')} {state}", "<")
        if operator in ("==", "!=") and b == (int(operator == "!="),):
            return Text(f"~{self.word(a, depth).within()}", "~")
        texts = [self._signed(x, depth) if signed else self.word(x, depth).within() for x in (a, b)]
        return Text(f" {operator.lstrip('us')} ".join(texts), "<")

    def _signed(self, word: Word, depth: int) -> str:
        if not is_constant(word):
            return f"$signed({self.word(word, depth).text})"
        value, width = value_of(word), len(word)
        return f"$signed(-{width}'d{(1 << width) - value})" if word[-1] else f"{width}'sd{value}"

    def _cell_of(self, nets: Word) -> tuple[Cell, slice]:
        start = nets[0] & 0xFFFF
        return self._cells[nets[0] >> 16], slice(start, start + len(nets))

    def _run(self, nets: Word, at: int) -> int:
        """Where the neighbouring outputs that have no wire end."""
        stop = at
        while stop < len(nets) and nets[stop] - stop == nets[at] - at:
            if nets[stop] in self._places:
                break
            stop += 1
        return stop

    def _inline(self, run: Word) -> bool:
        operator = self._cells[run[0] >> 16].operator
        if operator in _NEVER_INLINE:
            return False
        if run[0] >> 16 in self._shared:
            return self._spare(run[0], _SHORT_CONDITION) >= 0
        return operator in BITWISE or run == self.extent(run[0])

    def _spare(self, net: int, operators: int) -> int:
        """How many `operators` are left by writing out the condition `net`; negative if too few."""
        if net < 2 or net in self._places or operators < 0:
            return operators
        cell = self._cells[net >> 16]
        if cell.width > 1 or cell.operator not in _CONDITIONS:
            return -1
        operators -= cell.operator != "~" or cell.words[0][0] not in self._places
        for word in cell.words + cell.controls:
            for each in word:
                operators = self._spare(each, operators)
        return operators

    def _add(self, nets: Word) -> None:
        cell, _ = self._cell_of(nets)
        noun = "if" if cell.width == 1 else _NOUNS.get(cell.operator, "term")
        name = self._names.fresh(f"{self.user.name}_{noun}")
        self.added.append(self.place(Wire(name, nets, self.user.source, title=self.user.title)))
