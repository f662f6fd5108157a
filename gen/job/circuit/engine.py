"""Runs one of a list of loop nests against memory."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from amaranth.hdl import Cat, Const, Module, ResetInserter, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.gen.backends.amaranth.pipeline import Pipeline
from rasterloom.gen.ir import Record
from rasterloom.gen.job.circuit import control
from rasterloom.gen.job.circuit.datapaths import MANY_NESTS, datapaths
from rasterloom.gen.job.circuit.junction import Junction, Users
from rasterloom.gen.job.circuit.nest import Nest
from rasterloom.gen.model.technology import Technology
from rasterloom.hdl.delay import Replica
from rasterloom.hdl.memory import MEMORY_FAULTS, Format, Master, MemoryBus, Reader, Writer
from rasterloom.hdl.shared_rams import SharedRams
from rasterloom.hdl.stream.chain import output_of


def _shared(buffers: Sequence[Sequence[Any]]) -> list[Users]:
    """The fewest ports, given that one serves only elements of one size."""
    ports: dict[tuple[int, int], dict[int, Any]] = {}
    for number, each in enumerate(buffers):
        taken: Counter[int] = Counter()
        for buffer in sorted(each, key=lambda own: -own.element.bits):
            storage = buffer.element.storage
            ports.setdefault((storage, taken[storage]), {})[number] = buffer
            taken[storage] += 1
    return list(ports.values())


class Engine(wiring.Component):
    """Makes one trip through memory after each `reset`, and then raises `finished`.

    A reset takes two cycles or more, and `settings` must stay steady after it.
    The nests have the same lanes and strip. Each has a datapath of its
    own; they share the rest, and their large memories.

    Attributes:
        bubbles: for each loop nest, the most idle cycles that follow a beat.
        report: what a nest says of its trip, if anything.
    """

    axi: Any
    reset: Signal
    settings: Any
    faults: Signal
    finished: Signal
    report: Signal

    def __init__(
        self,
        nests: Sequence[Nest],
        bus: MemoryBus,
        *,
        settings: data.StructLayout,
        technology: Technology,
    ) -> None:
        def counting(function: Callable[[Record], Any]) -> Pipeline:
            # With many nests, the walkers lie by the ports and the multipliers by the datapaths.
            chip = replace(technology, far_multipliers=len(nests) >= MANY_NESTS)
            return Pipeline(lambda _, s: function(s), 1, technology=chip, settings=settings)

        def port(kind: Any, users: Users) -> tuple[Pipeline, Any]:
            walker = counting(partial(control.runs, nests, users, bus))
            element = Format(*map(max, zip(*(b.element for b in users.values()), strict=True)))
            [lanes] = {each.lanes for each in users.values()}
            return walker, kind(
                bus, output_of(walker), element, lanes, far=len(nests) >= MANY_NESTS
            )

        self._nests, self.datapaths = nests, datapaths(nests, settings, technology)
        self.bubbles = [each.bubbles() for each in self.datapaths]
        self._reading = _shared([nest.reads for nest in nests])
        self._writing = _shared([nest.writes for nest in nests])
        self._readers = [port(Reader, users) for users in self._reading]
        self._writers = [port(Writer, users) for users in self._writing]
        ports = self._reading, self._writing
        self._schedule = counting(partial(control.schedule, nests, *ports, self.bubbles))
        self._master = Master(
            bus, *([p for _, p in each] for each in (self._readers, self._writers))
        )
        self._reports = "report" in (results := output_of(self.datapaths[0])).members
        report = results["report"].shape["word"].shape if self._reports else 1
        super().__init__(
            {
                "axi": Out(bus.signature),
                "reset": In(1),
                "settings": In(settings),
                "faults": Out(len(MEMORY_FAULTS)),
                "finished": Out(1),
                "report": Out(report),
            }
        )

    def latency(self, number: int) -> int:
        """The cycles of a nest that go to filling its pipelines, apart from its lag and ports."""
        walkers = (w for (w, _), u in zip(self._readers, self._reading, strict=True) if number in u)
        filling = max((each.latency.cycles for each in walkers), default=0)
        return filling + self.datapaths[number].latency.cycles + Junction.latency(len(self._nests))

    def elaborate(self, platform: Any) -> Module:
        top, m = Module(), Module()
        add = partial(self._add, top)
        add("master", self._master)
        add("schedule", self._schedule)
        wiring.connect(top, self._master.axi, wiring.flipped(self.axi))
        top.d.comb += self.faults.eq(self._master.faults)
        counters = [self._schedule]
        for name, ports in (("reader", self._readers), ("writer", self._writers)):
            for number, (walker, port) in enumerate(ports):
                add(f"{name}_{number}", port)
                add(f"{name}_{number}_walker", walker)
                wiring.connect(top, walker.o, port.runs)
                counters.append(walker)
        top.d.comb += [each.i.valid.eq(1) for each in counters]
        top.d.comb += [each.settings.eq(self.settings) for each in counters]
        for nest, datapath in zip(self._nests, self.datapaths, strict=True):
            add(re.sub(r"\W", "_", nest.name), datapath)

        running = self._running(m)
        junction = Junction(m, self.datapaths, running, self.settings)
        readers, writers = (
            [(port, users) for (_, port), users in zip(*side, strict=True)]
            for side in ((self._readers, self._reading), (self._writers, self._writing))
        )
        junction.feed(readers, self._schedule.o, room=junction.drain(writers))
        if any(wanted := [[*each.shared_rams.values()] for each in self.datapaths]):
            top.submodules.rams = rams = SharedRams(wanted)
            top.d.comb += rams.running.eq(running)
        written = [port.finished | ~Cat(running[n] for n in users).any() for port, users in writers]
        if self._reports:
            written = [*self._reported(m, written)]
        m.d.sync += self.finished.eq(Cat(*written, self._master.settled).all())
        add("junction", m)
        return top

    def _add(self, m: Module, name: str, block: Any) -> None:
        """Blocks that spread over the chip each have their own copy of `reset`, a cycle late."""
        reset = self.reset
        if len(self._nests) >= MANY_NESTS:
            m.submodules[f"{name}_reset"] = copy = Replica()
            m.d.comb += copy.i.eq(reset)
            reset = copy.o
        m.submodules[name] = ResetInserter(reset)(block)

    def _reported(self, m: Module, written: Iterable[Value]) -> Iterator[Value]:
        """A trip that reports has ended only when it has, and may leave some writers idle."""
        results, tick, reported = self.datapaths[0].o, self._schedule.o, Signal()
        with m.If(results.valid & results.p.report.keep):
            m.d.sync += [reported.eq(1), self.report.eq(results.p.report.word)]
        yield reported
        yield from (each | idle for each, idle in zip(written, tick.p.idle, strict=True))

    def _running(self, m: Module) -> Value:
        """A bit for each nest. Being a register that reset leaves alone, it is right in time."""
        if len(self._nests) == 1:
            return Const(1)
        running = Signal(len(self._nests), reset_less=True)
        m.d.sync += running.eq(Cat(self.settings.kernel == n for n in range(len(running))))
        return running
