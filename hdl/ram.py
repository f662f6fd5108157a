"""Memory that every vendor's tools infer, and delay lines made of it."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

# Flip-flops lie idle beside most look-up tables, so a short delay is cheapest in them.
_LONGEST_SHIFT_REGISTER = 16


class Ram(wiring.Component):
    """One write port and one registered read port.

    `read_data` follows a cycle after `read`, and holds otherwise. It is undefined for a word that
    has never been written or is being written: block RAMs disagree on that case, and defining it
    would cost a multiplexer on every bit.
    """

    write: Signal
    write_address: Signal
    write_data: Signal
    read: Signal
    read_address: Signal
    read_data: Signal

    def __init__(self, width: int, depth: int) -> None:
        self._depth = max(depth, 2)
        super().__init__(
            {
                "write": In(1),
                "write_address": In(range(self._depth)),
                "write_data": In(width),
                "read": In(1),
                "read_address": In(range(self._depth)),
                "read_data": Out(width),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        attrs: dict[str, Any] = {"no_rw_check": 1}
        words: Memory = Memory(shape=len(self.read_data), depth=self._depth, init=[], attrs=attrs)
        m.submodules.words = words
        writer, reader = words.write_port(), words.read_port()
        m.d.comb += [
            writer.en.eq(self.write),
            writer.addr.eq(self.write_address),
            writer.data.eq(self.write_data),
            reader.en.eq(self.read),
            reader.addr.eq(self.read_address),
            self.read_data.eq(reader.data),
        ]
        return m


def following(address: Value, depth: int) -> Value:
    """The next address round a ring of `depth` words."""
    if depth == 1 << len(address):
        return (address + 1)[: len(address)]
    return Mux(address == depth - 1, 0, address + 1)


def delay_line(
    m: Module, value: Value, output: Signal, *, beats: int, enable: Value, initial: int | None
) -> None:
    """Drive `output` from a register that holds `value` as of `beats` enabled cycles ago.

    Reset fills the line with `initial`. If that is None, the line needs no reset and may be a RAM.
    """
    name = output.name

    def register(index: int) -> Signal:
        signal = Signal(
            output.shape(), name=f"{name}_d{index}", init=initial, reset_less=initial is None
        )
        signal.src_loc = output.src_loc  # type: ignore[attr-defined]
        return signal

    if beats <= _LONGEST_SHIFT_REGISTER or initial is not None:
        chain = [register(index + 1) for index in range(beats)]
    else:
        chain = [register(beats)]
        depth = beats - 1
        m.submodules[f"{name}_ring"] = ram = Ram(len(output), depth)
        newest = Signal(range(depth), name=f"{name}_newest")
        oldest = Signal(range(depth), name=f"{name}_oldest", init=1)
        m.d.comb += [
            ram.write.eq(enable),
            ram.write_address.eq(newest),
            ram.write_data.eq(value),
            ram.read.eq(enable),
            ram.read_address.eq(oldest),
        ]
        with m.If(enable):
            m.d.sync += [newest.eq(oldest), oldest.eq(following(oldest, depth))]
        value = ram.read_data
    with m.If(enable):
        m.d.sync += [link.eq(before) for link, before in zip(chain, [value, *chain], strict=False)]
    m.d.comb += output.eq(chain[-1])
