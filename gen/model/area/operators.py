"""Counts what a circuit is made of. Only what reaches an output is counted, bit by bit."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from amaranth.hdl import Value
from amaranth.lib.wiring import Out

from rasterloom.gen.model.area.bits import ReadPort, Register, Scope
from rasterloom.gen.model.area.drivers import Drivers
from rasterloom.gen.model.area.gates import Chain, Gates


class Words(NamedTuple):
    width: int
    depth: int
    writable: bool


@dataclass(frozen=True)
class Structure:
    """`operators` has look-up tables by what they do, carry chains, their bits, and flip-flops.

    A bare flip-flop has no logic before it, and a bare carry has only one operand.
    """

    operators: Counter[str]
    memories: list[Words]
    multipliers: int
    census: "Census"


def structure(component: Any, *, table_inputs: int) -> Structure:
    gates = Gates()
    census = Census(Scope(Drivers(component), gates), gates, component, table_inputs)
    found, memories = Counter(census.kinds.values()), []
    for what, bits in census.used.items():
        if isinstance(what, Chain):
            found.update(chain_operators(what, bits))
        else:
            memories.append(words_of(what, bits))
    return Structure(found, memories, found.pop("multipliers", 0), census)


def chain_operators(chain: Chain, used: Collection[int]) -> list[str]:
    """The chain itself, and its bits up to the highest that is `used`."""
    if chain.kind == "multiplier":
        return ["multipliers"]
    length = None if chain.kind == "comparison" else max(used) + 1
    both = "borrow" if chain.kind == "subtraction" else "carry"
    pairs = zip(chain.a[:length], chain.b, strict=False)
    return [chain.kind, *(both if min(each) > 1 else "bare_carry" for each in pairs)]


def words_of(port: ReadPort, used: Collection[int]) -> Words:
    return Words(len(used), port.memory._data.depth, bool(port.memory._write_ports))


class Census:
    """The gates that the outputs of `component`, whose scope is `top`, depend on.

    Attributes:
        live: all of them.
        kinds: what each is counted as, if it is a look-up table's output or a flip-flop.
        used: for each chain and memory, the gate of each bit that is used.
        behind: the bits that each source needs.
    """

    def __init__(self, top: Scope, gates: Gates, component: Any, table_inputs: int) -> None:
        self.gates = gates
        self.live: set[int] = set()
        self.kinds: dict[int, str] = {}
        self.used: dict[Chain | ReadPort, dict[int, int]] = defaultdict(dict)
        self.behind: dict[int, list[int]] = {}
        ports = component.signature.flatten(component)
        outputs = [Value.cast(each) for _, member, each in ports if member.flow == Out]
        needed = [bit for each in outputs for bit in top.bits(each)]
        pending, seen = [*needed], self.live
        while pending:
            if (gate := pending.pop() >> 1) not in seen:
                seen.add(gate)
                if gate in gates.sources:
                    behind = self.behind[gate] = self._behind(2 * gate, *gates.sources[gate])
                    needed += behind
                    pending += behind
                else:
                    pending += gates.inputs[gate]
        self.kinds |= gates.tables(needed, table_inputs)

    def _behind(self, own: int, what: Any, bit: int) -> list[int]:
        """The bits that the source `own` needs."""
        if isinstance(what, Register):
            return self._flip_flop(own, what.scope.next(what.signal)[bit])
        if what is None:
            return []
        self.used[what][bit] = own >> 1
        if isinstance(what, Chain):
            end = None if what.kind == "comparison" else bit + 1
            return [*what.a[:end], *what.b[:end]]
        bits, writers = what.scope.bits, what.memory._write_ports
        controls = (value for port in (what.port, *writers) for value in (port._addr, port._en))
        data = [bits(port._data, bit, bit + 1) for port in writers]
        return [each for word in (*map(bits, controls), *data) for each in word]

    def _flip_flop(self, own: int, data: int) -> list[int]:
        """Choosing a constant or its own value needs no table: that is its reset and its enable."""
        controls = []
        while choice := self.gates.choice(data):
            flag, then, otherwise = choice
            if not {then, otherwise} & {0, 1, own}:
                break
            controls.append(flag)
            data = otherwise if then in (0, 1, own) else then
        source = self.gates.sources.get(data >> 1)
        bare = source and not isinstance(source[0], Chain)
        self.kinds[own >> 1] = "bare_flip_flop" if bare else "flip_flop"
        return [data, *controls]
