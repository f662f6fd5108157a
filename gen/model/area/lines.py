"""Says which line of Python each of a circuit's operators is charged to."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from rasterloom.gen.attribution import SHELL, charged_to_readers, owner
from rasterloom.gen.model.area.bits import Scope
from rasterloom.gen.model.area.drivers import Drivers
from rasterloom.gen.model.area.gates import Bits, Chain, Gates
from rasterloom.gen.model.area.memories import Rams, placed
from rasterloom.gen.model.area.operators import Census, chain_operators, words_of


class _OwnedGates(Gates):
    """`owners` has, by gate number, the owner of the signal for which it was first made."""

    def __init__(self) -> None:
        super().__init__()
        self.owners: list[str | None] = []
        self._current: str | None = None

    def charge(self, name: str | None) -> str | None:
        """Give the gates from now on to `name`. Returns who had them until now."""
        before, self._current = self._current, name
        self.owners += [before] * (len(self.inputs) - len(self.owners))
        return before


class _OwnedScope(Scope):
    _gates: _OwnedGates

    def next(self, signal: Any) -> Bits:
        outer = self._gates.charge(owner(signal.src_loc))
        bits = super().next(signal)
        self._gates.charge(outer)
        return bits

    def _signal(self, signal: Any, start: int, stop: int | None) -> Bits:
        gates, name = self._gates, owner(signal.src_loc)
        outer = gates.charge(name)
        bits = super()._signal(signal, start, stop)
        gates.charge(outer)
        if name:  # It may be the only name of a memory's word, or a line's name for a queue's.
            for gate in (bit >> 1 for bit in bits if gates.owners[bit >> 1] in (None, SHELL)):
                gates.owners[gate] = name
        return bits


def operators_by_line(component: Any, table_inputs: int, rams: Rams) -> dict[str, Counter[str]]:
    """A memory is shared out by the bits of its word, so a count may have a fraction."""
    gates = _OwnedGates()
    census = Census(_OwnedScope(Drivers(component), gates), gates, component, table_inputs)
    gates.charge(None)

    def reads(gate: int) -> Iterable[int]:
        return (bit >> 1 for bit in census.behind.get(gate, gates.inputs[gate]))

    named = {gate: name for gate in sorted(census.live) if (name := gates.owners[gate])}
    owners = defaultdict(lambda: SHELL, charged_to_readers(named, reads))
    found: dict[str, Any] = defaultdict(Counter)
    for gate, kind in census.kinds.items():
        found[owners[gate]][kind] += 1
    for what, bits in census.used.items():
        if isinstance(what, Chain):
            found[owners[bits[max(bits)]]].update(chain_operators(what, bits))
            continue
        parts = placed(words_of(what, bits), rams)
        for name, share in Counter(owners[gate] for gate in bits.values()).items():
            found[name].update({kind: n * share / len(bits) for kind, n in parts.items()})
    return found
