"""Joins an engine's ports to the datapath that runs.

    readers --> [skid buffers] --> [registers] --> datapath --> [registers] --> queues --> writers

A datapath never stalls. A beat enters it only while each queue has room for all that is in flight.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_
from typing import Any, TypeAlias

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring

from rasterloom.gen.backends.amaranth.pipeline import Pipeline
from rasterloom.gen.job.circuit.datapaths import MANY_NESTS
from rasterloom.hdl.delay import Replica
from rasterloom.hdl.memory import Reader, Writer
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.stream.skid import SkidBuffer

# What one reader or writer serves of each loop nest, by the nest's number.
Users: TypeAlias = Mapping[int, Any]

_HOPS = 2  # registers on each way between the ports and datapaths that spread over the chip


class Junction:
    """Adds its logic to `m`. `running` has a bit for each of the `datapaths`, which is steady."""

    def __init__(
        self, m: Module, datapaths: Sequence[Pipeline], running: Value, settings: Any
    ) -> None:
        self._m, self._datapaths, self._running = m, datapaths, running
        self._is_spread = len(datapaths) >= MANY_NESTS
        for number, datapath in enumerate(datapaths):
            m.d.comb += datapath.settings.eq(self._hop_for(number, settings.as_value()))

    @staticmethod
    def latency(nests: int) -> int:
        """The cycles that it adds to a datapath's."""
        return Queue.LATENCY + 2 * _HOPS * (nests >= MANY_NESTS)

    def drain(self, writers: Sequence[tuple[Writer, Users]]) -> Value:
        """Returns whether there is room for another beat."""
        m, rooms = self._m, []
        for number, (port, users) in enumerate(writers):
            in_flight = max(self._datapaths[n].latency.cycles for n in users)
            reserve = in_flight + (2 * _HOPS + 1) * self._is_spread
            queue = Queue(port.values.payload.shape(), reserve=reserve)
            m.submodules[f"results_{number}"] = queue
            wiring.connect(m, queue.o, port.values)
            offers = [self._offer(n, each, queue.i.payload) for n, each in users.items()]
            valid, word = (reduce(or_, each) for each in zip(*offers, strict=True))
            m.d.comb += queue.i.valid.eq(self._hop(valid, reset=True))
            m.d.comb += queue.i.payload.eq(self._hop(word))
            rooms.append(~queue.almost_full)
        return self._hop(Cat(rooms).all(), reset=True)

    def _offer(self, number: int, port: Any, like: Any) -> tuple[Value, Value]:
        """Whether a datapath has a word for its `port`; and that word, or else zeros."""
        output, word = self._datapaths[number].o, Signal.like(like, name="result")
        result = output.payload[port.name]
        self._m.d.comb += [a.eq(b) for a, b in zip(word, result.values, strict=True)]
        valid, bits = output.valid & result.keep, word.as_value()
        alone = len(self._datapaths) == 1
        return self._hop(valid, reset=True), self._hop(
            bits if alone else Mux(output.valid, bits, 0)
        )

    def feed(self, readers: Sequence[tuple[Reader, Users]], tick: Any, room: Value) -> None:
        """A beat of the schedule's stream `tick` enters when each reader that it needs is ready."""
        m, moving = self._m, Signal()
        values = [port.values for port, _ in readers]
        # A reader's `ready` steers its RAM. It has no time to wait for other readers as well.
        if len(readers) > 1 or len(self._datapaths) > 1:
            values = [self._skidded(number, each) for number, each in enumerate(values)]
        fed = (each.valid | ~need for each, need in zip(values, tick.p.needs, strict=True))
        m.d.comb += tick.ready.eq(Cat(*fed, room, ~self._waiting(tick, moving)).all())
        m.d.comb += moving.eq(tick.valid & tick.ready)
        for source, need, (_, users) in zip(values, tick.p.needs, readers, strict=True):
            m.d.comb += source.ready.eq(moving & need)
            word = self._hop(source.payload.as_value())
            for number, port in users.items():
                lanes = self._datapaths[number].i.payload[port.name]
                own = source.payload.shape()(self._hop_for(number, word))
                m.d.comb += [a.eq(b) for a, b in zip(lanes, own, strict=True)]
        entered = self._hop(moving, reset=True)
        for datapath, chosen in zip(self._datapaths, self._running, strict=True):
            m.d.comb += datapath.i.valid.eq(self._hop(entered & chosen, reset=True))

    def _skidded(self, number: int, source: stream.Interface) -> Any:
        self._m.submodules[f"skid_{number}"] = skid = SkidBuffer(source.payload.shape())
        wiring.connect(self._m, source, skid.i)
        return skid.o

    def _waiting(self, tick: Any, moving: Value) -> Value:
        """Whether the last beat's bubbles have yet to pass."""
        m, waiting = self._m, Signal()
        if most := max(each.bubbles() for each in self._datapaths):
            left = Signal(range(most + 1))
            with m.If(waiting):
                m.d.sync += [left.eq(left - 1), waiting.eq(left != 1)]
            with m.Else():
                m.d.sync += [left.eq(tick.p.bubbles), waiting.eq(moving & tick.p.bubbles.any())]
        return waiting

    def _hop(self, value: Value, *, reset: bool = False) -> Value:
        """A routing register, if the datapaths spread over the chip."""
        if not self._is_spread:
            return value
        later = Signal.like(value, name="hop", reset_less=not reset)
        self._m.d.sync += later.eq(value)
        return later

    def _hop_for(self, number: int, word: Value) -> Value:
        """One that moves only in a datapath's turn, so that synthesis merges it with no other's."""
        if not self._is_spread:
            return word
        turn = Replica()
        self._m.submodules += turn
        self._m.d.comb += turn.i.eq(self._running[number])
        with self._m.If(turn.o):
            return self._hop(word)
