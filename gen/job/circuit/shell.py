"""The AXI edge that wraps an `Engine` into a core's top level."""

from collections.abc import Sequence
from typing import Any

from amaranth.hdl import Cat, Module, ResetInserter, Signal, Value

from rasterloom.gen.job.circuit.engine import Engine
from rasterloom.gen.job.circuit.trips import Trips
from rasterloom.hdl.axi.registers import RegisterFile
from rasterloom.hdl.axi.settings import Register, Setting
from rasterloom.hdl.axi.top import Top, prefixed, top_signature
from rasterloom.hdl.memory import JOB_STATUS, MEMORY_PREFIX


class JobShell(Top):
    """Holds the engine in reset between jobs, which is also when new settings apply."""

    def __init__(
        self, engine: Engine, *, settings: Sequence[Setting], registers: Sequence[Register]
    ) -> None:
        self._engine, self._registers = engine, RegisterFile(registers, settings)
        ports = prefixed(MEMORY_PREFIX, engine.axi.signature)
        super().__init__(top_signature(ports, registers, JOB_STATUS))

    def elaborate(self, platform: Any) -> Module:
        m, engine, registers = self.clocked(), self._engine, self._registers
        idle = Signal(init=1)
        done = Signal()
        finished, reset = self._trips(m, idle)
        m.submodules.engine = engine
        m.submodules.registers = registers
        self.attach(m, MEMORY_PREFIX, engine.axi)
        self.attach(m, "s_axil", registers.bus)
        own = registers.settings.as_value()
        m.d.comb += [
            engine.settings.as_value()[: len(own)].eq(own),
            engine.reset.eq(reset),
            registers.apply.eq(idle),
            registers.status.eq(self.status),
            registers.frame_done.eq(done),
        ]
        m.d.sync += done.eq(finished & ~idle)
        with m.If(idle):
            m.d.sync += idle.eq(~registers.started | registers.pending | registers.loading | done)
        with m.Else():
            m.d.sync += idle.eq(finished)
        events = Cat(done, engine.faults)
        self.report(m, events, clear=registers.clear, irq_enable=registers.irq_enable)
        return m

    def _trips(self, m: Module, idle: Signal) -> tuple[Value, Value]:
        """When a job has finished, and when the engine is to be reset."""
        engine, first = self._engine, len(self._registers.settings.as_value())
        if not len(setting := engine.settings.as_value()[first:]):
            return engine.finished, idle
        trips = Trips(len(setting))
        m.submodules.trips = ResetInserter(idle)(trips)
        m.d.comb += [trips.finished.eq(engine.finished), trips.report.eq(engine.report)]
        m.d.comb += setting.eq(trips.setting)
        return trips.ended, idle | trips.resting
