"""Turns the values of a circuit into gates, as they are asked for."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from amaranth.hdl import Const, Signal

from rasterloom.gen.model.area.drivers import Assignment, Case, Drivers, ast, cases
from rasterloom.gen.model.area.gates import Bits, Gates


class Register(NamedTuple):
    scope: "Scope"
    signal: Signal


class ReadPort(NamedTuple):
    scope: "Scope"
    memory: Any
    port: Any


class Scope:
    """One instance of a module. Each has gates of its own, since constants and use may differ.

    `port` gives the bits that are wired to an input, by its name.
    """

    def __init__(
        self, drivers: Drivers, gates: Gates, port: Callable[[Any], Bits] | None = None
    ) -> None:
        self._drivers, self._gates, self._port = drivers, gates, port
        self._words: dict[int, Bits] = {}
        self._signals: dict[Any, Bits] = {}
        self._registers: dict[int, Bits] = {}
        self._next: dict[int, Bits] = {}
        self._flags: dict[int, int] = {}
        self._instances: dict[int, Scope] = {}

    def bits(self, value: Any, start: int = 0, stop: int | None = None) -> Bits:
        """A `stop` beyond the value's width gives fewer bits."""
        kind = type(value)
        if kind is ast.Slice:
            end = value.stop if stop is None else min(value.start + stop, value.stop)
            return self.bits(value.value, value.start + start, end)
        if kind is Signal:
            return self._signal(value, start, stop)
        if kind is ast.Operator and value.operator in ("s", "u"):
            return self.bits(value.operands[0], start, stop)
        if kind is ast.Part or (kind is ast.Operator and value.operator in ("<<", ">>")):
            return [self._moved(value, bit) for bit in range(len(value))[start:stop]]
        if (key := id(value)) not in self._words:
            self._words[key] = self._word(value)
        return self._words[key][start:stop]

    def next(self, signal: Any) -> Bits:
        """What a register takes at the clock's edge."""
        if (key := signal.duid) not in self._next:
            self._next[key] = self._assigned(self._drivers.sync[key], 0, [*self._register(signal)])
        return self._next[key]

    def _register(self, signal: Any) -> Bits:
        if (key := signal.duid) not in self._registers:
            self._registers[key] = self._gates.word(Register(self, signal), len(signal))
        return self._registers[key]

    def _extended(self, value: Any, stop: int, start: int = 0) -> Bits:
        bits = self.bits(value, start, stop)
        if missing := stop - start - len(bits):
            shape = value.shape()
            sign = self.bits(value, shape.width - 1, shape.width)[0] if shape.signed else 0
            return [*bits, *[sign] * missing]
        return bits

    def _signal(self, signal: Any, start: int, stop: int | None) -> Bits:
        drivers, known, key = self._drivers, self._signals, signal.duid
        if key in known:
            return known[key][start:stop]
        if key in drivers.sync and key not in drivers.comb:
            known[key] = self._register(signal)
        elif key in drivers.reads:
            known[key] = self._gates.word(ReadPort(self, *drivers.reads[key]), len(signal))
        elif key in drivers.inputs:
            name = drivers.inputs[key]
            known[key] = self._port(name) if self._port else self._gates.word(None, len(signal))
        elif key in drivers.results:
            instance, name = drivers.results[key]
            known[key] = self._inside(instance).bits(getattr(instance.drivers.component, name))
        else:
            # Only these bits, for one field of a signal may be made of another.
            if (part := (key, start, stop)) not in known:
                places, clocked = range(len(signal))[start:stop], drivers.sync.get(key, ())
                idle = [
                    self._register(signal)[bit]
                    if clocked and any(each.start <= bit < each.stop for each in clocked)
                    else signal.init >> bit & 1
                    for bit in places
                ]
                known[part] = idle  # which is what a loop through whole words gets
                known[part] = self._assigned(drivers.comb.get(key, []), start, [*idle])
            return known[part]
        return known[key][start:stop]

    def _inside(self, instance: Any) -> "Scope":
        if id(instance) not in self._instances:
            self._instances[id(instance)] = type(self)(
                instance.drivers, self._gates, lambda name: self.bits(instance.ports[name][0])
            )
        return self._instances[id(instance)]

    def _assigned(self, assignments: list[Assignment], start: int, bits: list[int]) -> Bits:
        """A signal's `bits` from `start`, after its `assignments`."""
        stop = start + len(bits)
        for each in assignments:
            if each.start < stop and start < each.stop:
                first, end = max(each.start, start), min(each.stop, stop)
                shift, own = each.offset - each.start, slice(first - start, end - start)
                new = self._extended(each.value, end + shift, first + shift)
                if each.case:
                    new = [*map(partial(self._gates.select, self._flag(each.case)), new, bits[own])]
                bits[own] = new
        return bits

    def _flag(self, case: Case) -> int:
        if id(case) not in self._flags:
            self._flags[id(case)] = self._chosen(case)
        return self._flags[id(case)]

    def _chosen(self, case: Case) -> int:
        gates, test = self._gates, self.bits(case.test)[::-1]

        def matches(pattern: str) -> int:
            pairs = zip(test, pattern, strict=True)
            return gates.tree(gates.both, [b ^ (d == "0") for b, d in pairs if d != "-"], 1)

        *before, own = (
            1 if each is None else gates.tree(gates.either, [*map(matches, each)], 0)
            for each in case.patterns
        )
        enabled = self._flag(case.within) if case.within else 1
        return gates.tree(gates.both, [enabled, *(each ^ 1 for each in before), own], 1)

    def _moved(self, moved: Any, bit: int) -> int:
        if isinstance(moved, ast.Part):
            value, places, stride = moved.value, moved.offset, moved.stride
        else:
            (value, places), stride = moved.operands, -1 if moved.operator == "<<" else 1
        word, flags = self._extended(value, max(len(value), bit + 1)), self.bits(places)
        return self._gates.pick(flags, word[bit::stride][: 1 << len(flags)])

    def _word(self, value: Any) -> Bits:
        gates = self._gates
        match value:
            case Const():
                return [value.value >> bit & 1 for bit in range(len(value))]
            case ast.Concat():
                return [bit for part in value.parts for bit in self.bits(part)]
            case ast.SwitchValue():
                return self._choice(value)
            case ast.Operator(operands=[operand]) if value.operator != "-":
                bits = self.bits(operand)
                if value.operator == "~":
                    return [each ^ 1 for each in bits]
                combine = {"r&": gates.both, "r^": gates.differ}.get(value.operator, gates.either)
                return [gates.tree(combine, bits, int(value.operator == "r&"))]
            case ast.Operator():
                return self._binary(value.operator, *(_ZERO, *value.operands)[-2:])[: len(value)]
        return gates.word(None, len(value))  # a clock or a reset

    def _choice(self, value: Any) -> Bits:
        width = len(value)
        bits: Bits = [0] * width
        choices = [*zip(cases(value, None), value.cases, strict=True)]
        if len(choices) == 2 and choices[1][1][0] is None:  # a `Mux`
            bits = self._extended(choices.pop()[1][1], width)
        for case, (_, each) in choices:
            choose = partial(self._gates.select, self._chosen(case))
            bits = [*map(choose, self._extended(each, width), bits)]
        return bits

    def _binary(self, operator: str, left: Any, right: Any) -> Bits:
        gates, shapes = self._gates, (left.shape(), right.shape())
        signed = any(each.signed for each in shapes)
        width = max(each.width + (signed and not each.signed) for each in shapes)
        if operator in ("+", "-", "*"):
            width = shapes[0].width + shapes[1].width if operator == "*" else width + 1
        a, b = self._extended(left, width), self._extended(right, width)
        match operator:
            case "&" | "|" | "^":
                return [
                    *map({"&": gates.both, "|": gates.either, "^": gates.differ}[operator], a, b)
                ]
            case "==" | "!=":
                return [
                    gates.tree(gates.either, [*map(gates.differ, a, b)], 0) ^ (operator == "==")
                ]
            case "+" | "-":
                return gates.sum(a, b, subtract=operator == "-")
            case "*":
                return gates.product(a, b)
        if signed:
            a, b = [*a[:-1], b[-1]], [*b[:-1], a[-1]]
        return [gates.less(*((a, b) if operator in ("<", ">=") else (b, a))) ^ ("=" in operator)]


_ZERO = Const(0, 0)
