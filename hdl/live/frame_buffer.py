"""Memory that is written on the core's clock and read on the monitor's."""

from typing import Any

from amaranth.hdl import Cat, DomainRenamer, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.fifo import AsyncFIFOBuffered
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.ram import Ram


class FrameBuffer(wiring.Component):
    """Writes are in `sync`. In `pixel`, `read_data` follows a cycle after `read_address`.

    A RAM on two clocks would give undefined data whenever the scan passed a word being written. So
    the writes cross through a queue, one in each cycle of `pixel`, and a read that collides takes
    the new word. While `almost_full` is low, the next `RESERVE` cycles may all write.
    """

    QUEUE_DEPTH, RESERVE = 512, 4  # One block RAM, which holds more than a row.

    write: Signal
    write_address: Signal
    write_data: Signal
    almost_full: Signal
    read_address: Signal
    read_data: Signal

    def __init__(self, width: int, depth: int) -> None:
        self._ram = Ram(width, depth)
        address = self._ram.write_address.shape()
        super().__init__(
            {
                "write": In(1),
                "write_address": In(address),
                "write_data": In(width),
                "almost_full": Out(1),
                "read_address": In(address),
                "read_data": Out(width),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, ram, request = Module(), self._ram, Cat(self.write_address, self.write_data)
        m.submodules.ram = DomainRenamer("pixel")(ram)
        m.submodules.queue = queue = AsyncFIFOBuffered(
            width=len(request), depth=self.QUEUE_DEPTH, w_domain="sync", r_domain="pixel"
        )
        # The queue's level, and this flag, each come a cycle late.
        m.d.sync += self.almost_full.eq(queue.w_level >= self.QUEUE_DEPTH - self.RESERVE - 2)
        m.d.comb += [queue.w_en.eq(self.write), queue.w_data.eq(request), queue.r_en.eq(1)]
        m.d.comb += [
            ram.write.eq(queue.r_rdy),
            Cat(ram.write_address, ram.write_data).eq(queue.r_data),
            ram.read.eq(1),
            ram.read_address.eq(self.read_address),
        ]

        collided = Signal()
        written = Signal.like(self.write_data, reset_less=True)
        m.d.pixel += collided.eq(ram.write & (ram.write_address == ram.read_address))
        m.d.pixel += written.eq(ram.write_data)
        m.d.comb += self.read_data.eq(Mux(collided, written, ram.read_data))
        return m
