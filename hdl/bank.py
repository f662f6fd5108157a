"""An array of settings, such as a filter's coefficients."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.delay import Replica
from rasterloom.hdl.ram import Ram
from rasterloom.hdl.settings import Setting

# Bits that one flip-flop may enable. A large array spreads over the whole chip.
_LARGEST_LOAD = 1024


class Bank(wiring.Component):
    """The bus writes and reads a RAM, and `load` shifts all of that into `values`.

    So no word needs an address decoder or a read multiplexer. After reset the RAM is filled with
    the reset values and loaded. While `busy`, `values` is in motion and the bus must stay away.
    `read_data` follows `index` by two cycles.
    """

    index: Signal
    write: Signal
    write_data: Signal
    read_data: Signal
    load: Signal
    busy: Signal
    values: Signal

    def __init__(self, setting: Setting) -> None:
        assert isinstance(setting.reset, tuple)
        self._resets, shape = setting.reset, Shape.cast(setting.values)
        super().__init__(
            {
                "index": In(range(len(self._resets))),
                "write": In(1),
                "write_data": In(shape),
                "read_data": Out(shape),
                "load": In(1),
                "busy": Out(1),
                "values": Out(shape.width * len(self._resets)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        count, width = len(self._resets), len(self.read_data)
        m.submodules.words = ram = Ram(width, count)
        position, at_end = Signal.like(self.index), Signal(init=count == 1)
        filling, sweeping = Signal(init=1), Signal(init=1)
        fetched, shifting = Signal(), Signal()
        values = Signal.like(self.values, reset_less=True)

        with m.If(sweeping):
            m.d.sync += [position.eq(position + 1), at_end.eq(position == count - 2)]
            with m.If(at_end):
                m.d.sync += [position.eq(0), at_end.eq(count == 1)]
                m.d.sync += [sweeping.eq(filling), filling.eq(0)]
        with m.Elif(self.load):
            m.d.sync += sweeping.eq(1)
        address = Mux(sweeping, position, self.index)
        reset_value = self._reset_value(m, Mux(sweeping, position + 1, 0))
        m.d.comb += [
            ram.write.eq(filling | self.write),
            ram.write_address.eq(address),
            ram.write_data.eq(Mux(filling, reset_value, self.write_data)),
            ram.read.eq(1),
            ram.read_address.eq(address),
            self.busy.eq(sweeping | fetched | shifting),
            self.values.eq(values),
        ]
        m.d.sync += [fetched.eq(sweeping & ~filling), shifting.eq(fetched)]
        m.d.sync += self.read_data.eq(ram.read_data)
        shifted = Cat(values[width:], self.read_data)
        for first in range(0, len(values), _LARGEST_LOAD):
            enable, part = shifting, slice(first, first + _LARGEST_LOAD)
            if first:
                m.submodules[f"replica_{first}"] = replica = Replica()
                m.d.comb += replica.i.eq(fetched)
                enable = replica.o
            with m.If(enable):
                m.d.sync += values[part].eq(shifted[part])
        return m

    def _reset_value(self, m: Module, following: Value) -> Value:
        """The reset value at the sweep's position, which will next be `following`."""
        shape = self.read_data.shape()
        if len(set(self._resets)) == 1:
            return Const(self._resets[0], shape)
        table: Memory = Memory(shape=shape, depth=len(self._resets), init=self._resets)
        m.submodules.resets = table
        port, started = table.read_port(), Signal()
        m.d.comb += port.addr.eq(following)
        m.d.sync += started.eq(1)
        return Mux(started, port.data, self._resets[0])
