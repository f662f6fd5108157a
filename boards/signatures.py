"""Finds which nets of a synthesised design compute the same as gates of its Verilog.

Mapping to look-up tables loses the names of most wires between registers. Both netlists are
simulated on the same random states, and two nets that agree in all of them are taken to be one.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from graphlib import TopologicalSorter
from random import Random
from typing import Any

_STATES = 512  # A signature has a bit for each.
_ONES = (1 << _STATES) - 1
# The inputs of each kind of cell, and its truth table. A look-up table has its own.
_GATES = {
    "$_NOT_": ("A", 0b01),
    "$_AND_": ("A B", 0b1000),
    "$_OR_": ("A B", 0b1110),
    "$_XOR_": ("A B", 0b0110),
    "$_XNOR_": ("A B", 0b1001),
    "$_MUX_": ("A B S", 0b11001010),
    "SB_CARRY": ("I0 I1 CI", 0b11101000),
    "INV": ("I", 0b01),
    **dict.fromkeys(("MUXF7", "MUXF8", "MUXF9"), ("I0 I1 S", 0b11001010)),
}

Module = Mapping[str, Any]


def wired(cell: Mapping[str, Any], direction: str) -> Iterator[int]:
    """The nets at a cell's inputs or outputs, without constants."""
    for pin, bits in cell["connections"].items():
        if cell.get("port_directions", {}).get(pin) == direction:
            yield from (each for each in bits if isinstance(each, int))


def equal_nets(mapped: Module, gates: Module) -> dict[int, int]:
    """For each net of `mapped` that has one, its equal in `gates`: by name, or by signature."""
    pairs = [
        pair
        for name in sorted(mapped["netnames"].keys() & gates["netnames"])
        if not name.startswith("$")
        for pair in zip(*(each["netnames"][name]["bits"] for each in (mapped, gates)), strict=False)
        if isinstance(pair[1], int)
    ]
    equal = {own: gate for own, gate in pairs if isinstance(own, int)}
    became = {gate: own for own, gate in pairs}

    def state(net: int) -> int:
        """Registers that synthesis has merged, or found constant, must be so here too."""
        own = became.get(net, -net)
        return Random(own).getrandbits(_STATES) if isinstance(own, int) else _ONES * (own == "1")

    expected = _simulated(gates, {}, state)
    first: dict[int, int] = {}
    for net, signature in expected.items():
        first.setdefault(min(signature, signature ^ _ONES), net)
    first.pop(0, None)

    named = {
        own: expected[gate] if gate in expected else state(gate) for own, gate in equal.items()
    }
    found = _simulated(mapped, named, lambda net: Random(net + 0.5).getrandbits(_STATES))
    for net, signature in found.items():
        if net not in equal and (either := min(signature, signature ^ _ONES)) in first:
            equal[net] = first[either]
    return equal


def _simulated(
    module: Module, given: Mapping[int, int], free: Callable[[int], int]
) -> dict[int, int]:
    """Each net's signature, after those of its inputs. One that no table drives is `free`."""
    tables: dict[int, tuple[list[Any], int]] = {}
    for cell in module["cells"].values():
        if table := _table(cell):
            tables |= dict.fromkeys(set(wired(cell, "output")).difference(given), table)
    found: dict[Any, int] = {}
    for net in TopologicalSorter({net: own[0] for net, own in tables.items()}).static_order():
        if net in tables:
            inputs, truth = tables[net]
            found[net] = _looked_up(truth, [found[each] for each in inputs])
        elif isinstance(net, str):
            found[net] = _ONES * (net == "1")
        else:
            found[net] = given[net] if net in given else free(net)
    return {net: signature for net, signature in found.items() if isinstance(net, int)}


def _table(cell: Mapping[str, Any]) -> tuple[list[Any], int] | None:
    """Its input nets, lowest first, and its truth table, if it is a gate or a look-up table."""
    kind, pins = cell["type"], cell["connections"]
    if kind in _GATES:
        names, truth = _GATES[kind]
        return [pins[each][0] for each in names.split()], truth
    if not kind.removeprefix("SB_").startswith("LUT"):
        return None
    contents = cell["parameters"].get("INIT") or cell["parameters"]["LUT_INIT"]
    inputs = sorted(pin for pin in pins if cell["port_directions"][pin] == "input")
    return [pins[each][0] for each in inputs], int(contents.replace("x", "0"), 2)


def _looked_up(truth: int, inputs: Sequence[int]) -> int:
    rows = 1 << len(inputs)
    if (truth := truth % (1 << rows)) in (0, (1 << rows) - 1):
        return _ONES * (truth & 1)
    *rest, last = inputs
    low, high = _looked_up(truth, rest), _looked_up(truth >> rows // 2, rest)
    return low ^ (low ^ high) & last
