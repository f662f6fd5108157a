"""Shares one AXI4 port among readers and writers."""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any

from amaranth.hdl import Cat, Module, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import Out

from rasterloom.hdl.axi import SLVERR
from rasterloom.hdl.memory.bus import ID_BITS, MemoryBus
from rasterloom.hdl.memory.ports import Reader, StrobedWriter, Writer
from rasterloom.hdl.stream.queue import Queue

MEMORY_FAULTS = {
    "read_error": "memory answered a read with an error; its data was used all the same",
    "write_error": "memory answered a write with an error",
}

# Those of a core that does jobs, from bit 0 upward.
JOB_STATUS = {"done": "a job has ended, and memory has answered all its writes", **MEMORY_FAULTS}

_INCR = 1
_MODIFIABLE_AND_BUFFERABLE = 0b0011
_UNANSWERED_BITS = 12


class Master(wiring.Component):
    """Drives the `bursts` and `beats` of its ports. Every output to the bus is a register.

    A port's place in its list is its AXI ID, so memory may answer different ports in any order.
    `faults` pulses the bits of `MEMORY_FAULTS`. `settled` says that every write was answered. If
    the writers work `apart`, it has a bit for each, so that none waits for another's answers.

    Attributes:
        COMMAND_CYCLES: the least time between two commands in one direction.
    """

    COMMAND_CYCLES = 2

    axi: Any
    faults: Signal
    settled: Signal

    def __init__(
        self,
        bus: MemoryBus,
        readers: Sequence[Reader],
        writers: Sequence[Writer],
        *,
        apart: bool = False,
    ) -> None:
        if max(len(readers), len(writers)) > 1 << ID_BITS:
            raise ValueError(f"a master has at most {1 << ID_BITS} ports in each direction")
        self._bus, self._readers, self._writers = bus, readers, writers
        super().__init__(
            {
                "axi": Out(bus.signature),
                "faults": Out(len(MEMORY_FAULTS)),
                "settled": Out(len(writers) if apart else 1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, axi = Module(), self.axi
        self._command(m, "ar", self._readers, allowed=1)
        self._receive(m)

        # Data must follow in the order of the commands, but may not wait for them to be taken.
        length = self._bus.burst["length"].shape
        # The choice among far writers' data has flags of its own, so as not to slow the control.
        far = [number for number, each in enumerate(self._writers) if each.far]
        fields = {"writer": range(len(self._writers)), "length": length, "far": len(far)}
        turn = data.StructLayout(fields)
        m.submodules.turns = turns = Queue(turn, reserve=1)
        counts = [Signal(_UNANSWERED_BITS, name="unanswered") for _ in range(len(self.settled))]
        crowded = reduce(or_, (each[-1] for each in counts))
        issued = self._command(m, "aw", self._writers, allowed=~turns.almost_full & ~crowded)
        m.d.sync += turns.i.valid.eq(issued)
        m.d.comb += [turns.i.p.writer.eq(axi.awid), turns.i.p.length.eq(axi.awlen)]
        m.d.comb += turns.i.p.far.eq(Cat(axi.awid == number for number in far))
        self._send(m, turns.o, far)

        for number, unanswered in enumerate(counts):
            asking = issued
            asked = turns.i.valid
            answering = axi.bvalid
            answered = Signal()
            if len(counts) > 1:
                asking = self._writers[number].bursts.valid
                asked, answering = asked & (axi.awid == number), answering & (axi.bid == number)
            m.d.sync += [answered.eq(answering), unanswered.eq(unanswered + asked - answered)]
            m.d.sync += self.settled[number].eq(~(asking | asked | unanswered.any()))
        m.d.comb += [axi.rready.eq(1), axi.bready.eq(1)]
        responses = ((axi.rvalid, axi.rresp), (axi.bvalid, axi.bresp))
        m.d.sync += self.faults.eq(Cat(valid & (resp & SLVERR).any() for valid, resp in responses))
        return m

    def _command(
        self, m: Module, channel: str, ports: Sequence[Reader | Writer], *, allowed: Any
    ) -> Value:
        """Drive AR or AW. Returns when a burst is taken from a port.

        The first port that asks wins. Its credit runs out, so it cannot starve the others.
        """

        def pin(name: str) -> Any:
            return getattr(self.axi, channel + name)

        size = self._bus.beat_bytes.bit_length() - 1
        m.d.comb += [pin("size").eq(size), pin("burst").eq(_INCR)]
        m.d.comb += pin("cache").eq(_MODIFIABLE_AND_BUFFERABLE)
        asking = Cat(port.bursts.valid for port in ports)
        taking = ~pin("valid") & allowed
        with m.If(pin("ready")):
            m.d.sync += pin("valid").eq(0)
        for number, port in enumerate(ports):
            m.d.comb += port.bursts.ready.eq(taking & ~asking[:number].any())
            with m.If(port.bursts.ready & port.bursts.valid):
                m.d.sync += [pin("valid").eq(1), pin("id").eq(number)]
                m.d.sync += pin("addr")[size:].eq(port.bursts.p.address)
                m.d.sync += pin("len").eq(port.bursts.p.length)
        issued: Value = taking & asking.any()
        return issued

    def _receive(self, m: Module) -> None:
        beat = Signal.like(self.axi.rdata, name="beat", reset_less=True)
        m.d.sync += beat.eq(self.axi.rdata)
        for number, reader in enumerate(self._readers):
            m.d.sync += reader.beats.valid.eq(self.axi.rvalid & (self.axi.rid == number))
            m.d.comb += reader.beats.payload.eq(beat)

    def _send(self, m: Module, turns: stream.Interface, far: Sequence[int]) -> None:
        axi = self.axi
        beat = Signal.like(axi.wdata, name="sent_beat", reset_less=True)
        sent = Signal.like(turns.p.length)
        moving = Signal()
        free, last = axi.wready | ~axi.wvalid, sent == turns.p.length
        chosen = Signal.like(beat, name="chosen_beat")
        m.d.comb += chosen.eq(self._writers[0].beats.payload)
        for number, writer in enumerate(self._writers):
            with m.If(turns.p.writer == number):
                m.d.comb += writer.beats.ready.eq(free & turns.valid)
                m.d.comb += moving.eq(writer.beats.ready & writer.beats.valid)
            with m.If(turns.p.far[far.index(number)] if writer.far else turns.p.writer == number):
                m.d.comb += chosen.eq(writer.beats.payload)
        m.d.comb += [axi.wdata.eq(beat), axi.wstrb.eq(self._strobes(m, turns, free))]
        m.d.comb += turns.ready.eq(moving & last)
        with m.If(free):
            m.d.sync += [axi.wvalid.eq(moving), axi.wlast.eq(last), beat.eq(chosen)]
        with m.If(moving):
            m.d.sync += sent.eq(sent + 1)
            with m.If(last):
                m.d.sync += sent.eq(0)

    def _strobes(self, m: Module, turns: stream.Interface, free: Value) -> Value | int:
        strobed = {
            n: each for n, each in enumerate(self._writers) if isinstance(each, StrobedWriter)
        }
        if not strobed:
            return -1
        strobes = Signal(len(self.axi.wstrb), name="sent_strobes", reset_less=True)
        with m.If(free):
            m.d.sync += strobes.eq(-1)
            for number, writer in strobed.items():
                with m.If(turns.p.writer == number):
                    m.d.sync += strobes.eq(writer.strobes)
        return strobes
