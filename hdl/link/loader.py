"""Lets the host load and fetch a board's memory."""

import enum
from typing import Any

from amaranth.hdl import Cat, Const, Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.memory import MemoryBus

WORD_BYTES = 8
BUS = MemoryBus(data_bits=8 * WORD_BYTES, address_bits=32, max_burst=2)
_INCR = 1


class Order(enum.IntEnum):
    """The kinds of message for a `Loader`. Each has a word after its first byte."""

    SEEK = 61  # in with an address and a request; out with the memory's size and a state
    STORE = 62  # in with a word for the address, which then moves on
    FETCH = 63  # in with a count; out so many times, with the words from the address on


MESSAGE = data.StructLayout({"kind": 6, "word": 8 * WORD_BYTES})


class Loader(wiring.Component):
    """Does the messages of `i` one at a time, so an answer shows that all before it are done.

    `request` pulses with the low bit of a `SEEK`'s request, and `state` goes into its answer.
    After `abort` the message in hand has no more answers.
    """

    i: stream.Interface
    o: stream.Interface
    axi: Any
    request: Signal
    state: Signal
    abort: Signal

    def __init__(self, capacity: int) -> None:
        self._capacity, messages = capacity, stream.Signature(MESSAGE)
        members = {"i": In(messages), "o": Out(messages), "axi": Out(BUS.signature)}
        super().__init__({**members, "request": Out(1), "state": In(32), "abort": In(1)})

    def elaborate(self, platform: Any) -> Module:
        m, axi, answer = Module(), self.axi, self.o.payload
        shift = WORD_BYTES.bit_length() - 1
        address = Signal(range(self._capacity >> shift))
        left = Signal(16)
        wanted = Signal()
        for channel in ("ar", "aw"):
            m.d.comb += getattr(axi, f"{channel}addr").eq(address << shift)
            m.d.comb += getattr(axi, f"{channel}size").eq(shift)
            m.d.comb += getattr(axi, f"{channel}burst").eq(_INCR)
        m.d.comb += [axi.wdata.eq(answer.word), axi.wstrb.eq(-1), axi.wlast.eq(1)]
        m.d.comb += [axi.bready.eq(1), axi.rready.eq(1)]
        for channel in ("ar", "aw", "w"):
            with m.If(getattr(axi, f"{channel}ready")):
                m.d.sync += getattr(axi, f"{channel}valid").eq(0)
        m.d.sync += self.request.eq(0)

        with m.FSM():
            with m.State("take"):
                m.d.comb += self.i.ready.eq(1)
                m.d.sync += [answer.eq(self.i.payload), left.eq(self.i.p.word), wanted.eq(1)]
                with m.If(self.i.valid):
                    m.next = "choose"
            with m.State("choose"):
                with m.If(answer.kind == Order.SEEK):
                    m.d.sync += [address.eq(answer.word[shift:32]), left.eq(0)]
                    m.d.sync += self.request.eq(answer.word[32])
                    m.d.sync += answer.word.eq(Cat(Const(self._capacity, 32), self.state))
                    m.next = "answer"
                with m.Elif(answer.kind == Order.STORE):
                    m.d.sync += [axi.awvalid.eq(1), axi.wvalid.eq(1)]
                    m.next = "store"
                with m.Else():
                    m.next = "ask"
            with m.State("store"), m.If(axi.bvalid):
                m.d.sync += address.eq(address + 1)
                m.next = "take"
            with m.State("ask"):
                m.d.sync += left.eq(left - 1)
                with m.If(wanted & (left != 0)):
                    m.d.sync += axi.arvalid.eq(1)
                    m.next = "fetch"
                with m.Else():
                    m.next = "take"
            with m.State("fetch"), m.If(axi.rvalid):
                m.d.sync += [answer.word.eq(axi.rdata), address.eq(address + 1)]
                m.next = "answer"
            with m.State("answer"):
                m.d.comb += self.o.valid.eq(wanted)
                with m.If(self.o.ready | ~wanted):
                    m.next = "ask"
        with m.If(self.abort):
            m.d.sync += wanted.eq(0)
        return m
