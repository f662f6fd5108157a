"""What stands between a core's exported Verilog and a board's pins."""

from abc import abstractmethod
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from amaranth.hdl import ClockSignal, Instance, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from rasterloom.gen.core import Core
from rasterloom.hdl.axi.top import prefixed
from rasterloom.hdl.memory import MEMORY_PREFIX, MemoryBus


class Harness(wiring.Component):
    """It holds the core, in the domain `sync`, and knows nothing of the part until `attach`.

    Attributes:
        clocks: further domains, and the MHz at which one more PLL must make each.
        domains: all that it is clocked by, but `sync`.
        buses: its ports to the board's memory, by their pins' prefixes. With any, it also has the
            pin `memory_reset`.
    """

    clocks: Mapping[str, float] = MappingProxyType({})
    domains: tuple[str, ...] = ()
    memory_reset: Signal

    def __init__(self, members: Mapping[str, Any], core: Core, **buses: MemoryBus) -> None:
        self._core = core
        self.buses = buses | ({MEMORY_PREFIX: core.memory_bus} if core.memory_bus else {})
        for prefix, bus in self.buses.items():
            members = {**members, **prefixed(prefix, bus.signature), "memory_reset": Out(1)}
        super().__init__(members)

    @abstractmethod
    def attach(self, m: Module, platform: Any) -> Mapping[str, Value]:
        """Add pin buffers to the top level `m`. Returns what to join to its ports but memory's."""

    def instantiate(self, m: Module) -> dict[str, Signal]:
        """Add the exported module on `m`'s clock. Returns its ports; inputs are 0 by default."""
        members, top = self._core.signature.members, self._core.parameters.top
        pins = {
            name: getattr(self, name)
            if name.startswith(f"{MEMORY_PREFIX}_")
            else Signal(each.shape, name=name)
            for name, each in members.items()
        }
        ports = (("i" if members[n].flow == In else "o", n, pins[n]) for n in pins)
        m.submodules.core = Instance(top, *ports)
        m.d.comb += pins["aclk"].eq(ClockSignal())
        return pins

    def to_memory(self, m: Module, prefix: str, axi: Any) -> None:
        """Bring a manager out as one of the `buses`."""
        for name, member in axi.signature.members.items():
            outer, inner = getattr(self, f"{prefix}_{name}"), getattr(axi, name)
            m.d.comb += inner.eq(outer) if member.flow == In else outer.eq(inner)
