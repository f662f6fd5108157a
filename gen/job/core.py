"""A core that does one job in memory for each `start`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from amaranth.lib import data, wiring

from rasterloom.gen.core import Core
from rasterloom.gen.job.circuit import Engine, JobShell, Nest
from rasterloom.gen.parameters import technology_for
from rasterloom.gen.passes.multipliers import multiplier_budget
from rasterloom.hdl.axi.settings import START, Setting, settings_layout
from rasterloom.hdl.axi.top import prefixed
from rasterloom.hdl.memory import JOB_STATUS, MEMORY_PREFIX, PAGE_BYTES, MemoryBus


@dataclass(frozen=True, kw_only=True)
class JobCore(Core):
    """With several `nests`, the setting `kernel` chooses one.

    Its `parameters` have a `bus`, the `largest` shape of a job, and give the `nests`.
    """

    parameters: Any
    nests: tuple[Nest, ...]

    @classmethod
    def of(cls, name: str, parameters: Any, nests: Sequence[Nest] = ()) -> Self:
        """A core with these `nests`, or else with all that its parameters name."""
        nests = tuple(nests or parameters.nests())
        listed = ", ".join(f"{number} {nest.name}" for number, nest in enumerate(nests))
        choice = Setting("kernel", range(len(nests)), 0, f"what a job does: {listed}")
        switches = {name: help for nest in nests for name, help in nest.switches.items()}
        buffers = {each.register: each.name for nest in nests for each in nest.buffers}
        pages = range((1 << parameters.address_bits) // PAGE_BYTES)
        settings = (
            *parameters.settings(),
            *[choice] * (len(nests) > 1),
            *(Setting(switch, range(2), 0, help) for switch, help in switches.items()),
            *(
                Setting(register, pages, 0, f"address of `{buffer}`, over {PAGE_BYTES}")
                for register, buffer in buffers.items()
            ),
        )
        return cls(name=name, parameters=parameters, settings=settings, nests=nests)

    @property
    def ports(self) -> Mapping[str, wiring.Member]:
        return prefixed(MEMORY_PREFIX, self.memory_bus.signature)

    @property
    def memory_bus(self) -> MemoryBus:
        bus: MemoryBus = self.parameters.bus
        return bus

    @property
    def status(self) -> Mapping[str, str]:
        return JOB_STATUS

    @property
    def extra_registers(self) -> tuple[int, ...]:
        return (START,)

    @cached_property
    @multiplier_budget()
    def engine(self) -> Engine:
        parameters, own = self.parameters, settings_layout(self.settings).members
        return Engine(
            self.nests,
            parameters.bus,
            settings=data.StructLayout({**own, **self.nests[0].trip}),
            technology=technology_for(parameters),
        )

    def top(self) -> JobShell:
        return JobShell(self.engine, settings=self.settings, registers=[*self.registers.values()])

    def writes(self, values: Mapping[str, Any]) -> list[tuple[int, int]]:
        """Those of `values` that are constants need no write, and `start` sets all together."""
        loadable = (name for name in values if len(self.registers[name].values) > 1)
        return [write for name in loadable for write in self.registers[name].writes([values[name]])]

    def choosing(self, nest: Nest) -> dict[str, int]:
        """The settings that make `nest` the loop nest that runs."""
        names = [each.name for each in self.nests]
        return {"kernel": names.index(nest.name)} if len(names) > 1 else {}
