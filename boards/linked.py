"""A core behind the board's serial port."""

from collections.abc import Mapping
from typing import Any

from amaranth.hdl import Module, ResetInserter, Signal, Value
from amaranth.lib import io, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.boards.harness import Harness
from rasterloom.boards.link import identity
from rasterloom.gen.core import Core
from rasterloom.gen.errors import InputError
from rasterloom.hdl.link import loader
from rasterloom.hdl.link.bridge import Bridge
from rasterloom.hdl.link.transport import Transport
from rasterloom.hdl.memory import MemoryBus

_LEAST_DIVISOR, _BAUD_TOLERANCE = 6, 0.02


class Linked(Harness):
    """The host has the core's streams and registers, and any memory of this `capacity`.

    A subclass may bring `members` and `buses` of its own.
    """

    rx: Signal
    tx: Signal

    def __init__(
        self,
        core: Core,
        clock_mhz: float,
        *,
        baud: int,
        capacity: int = 0,
        members: Mapping[str, Any] = {},
        **buses: MemoryBus,
    ) -> None:
        self._divisor = round(clock_mhz * 1e6 / baud)
        if (
            self._divisor < _LEAST_DIVISOR
            or abs(clock_mhz * 1e6 / self._divisor / baud - 1) > _BAUD_TOLERANCE
        ):
            raise InputError(f"a clock of {clock_mhz:g} MHz cannot make --baud {baud}; use 115200")
        self._loader = loader.Loader(capacity) if core.memory_bus or buses else None
        buses |= {"loader": loader.BUS} if self._loader else {}
        super().__init__({"rx": In(1, init=1), "tx": Out(1, init=1), **members}, core, **buses)

    def elaborate(self, platform: Any) -> Module:
        m, (inputs, outputs) = Module(), self._core.streams
        pins = self.instantiate(m)
        reset = self._link(m, pins, inputs=inputs, outputs=outputs, identity=identity(self._core))
        m.d.sync += pins["aresetn"].eq(~reset)
        if self._loader:
            m.submodules.loader = ResetInserter(reset)(self._loader)
            m.d.sync += self.memory_reset.eq(reset)
        return m

    def _link(self, m: Module, pins: Mapping[str, Signal], **served: Any) -> Signal:
        """Returns the host's reset. The caller adds the loader, if there is one."""
        m.submodules.transport = transport = Transport(self._divisor)
        bridge = Bridge(pins, loader=self._loader, **served)
        m.submodules.bridge = ResetInserter(transport.reset)(bridge)
        wiring.connect(m, transport.o, bridge.i)
        wiring.connect(m, bridge.o, transport.i)
        m.d.comb += [transport.rx.eq(self.rx), self.tx.eq(transport.tx)]
        if self._loader:
            self.to_memory(m, "loader", self._loader.axi)
        return transport.reset

    def attach(self, m: Module, platform: Any) -> dict[str, Value]:
        uart = platform.request("uart", dir="-")
        m.submodules.rx = rx = io.Buffer(io.Direction.Input, uart.rx)
        m.submodules.tx = tx = io.Buffer(io.Direction.Output, uart.tx)
        return {"rx": rx.i, "tx": tx.o}
