"""A core as a part of another Amaranth design."""

from collections.abc import Sequence
from typing import Any

from amaranth.hdl import Cat, Module, Shape, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.axi.top import Top
from rasterloom.hdl.video import VideoPort

_BUSES = {"axil": "s_axil_", "axi": "m_axi_"}


def _payload(port: VideoPort) -> data.StructLayout:
    fields: Any = {c.name: data.Field(Shape(c.bits, c.signed), c.offset) for c in port.channels}
    pixels = data.ArrayLayout(data.FlexibleLayout(port.pixel_bits, fields), port.lanes)
    content = {"samples" if port.endless else "pixels": pixels}
    words = {"data": port.word_bits, "keep": port.word_bits // 8}
    marks = {"user": 1, "last": 1} if port.has_user else {"last": 1}
    return data.StructLayout({**(words if port.word_bits else content), **marks})


class Embedded(wiring.Component):
    """`top` in the `sync` domain, with its pins gathered into interfaces.

    `s_axis` becomes the stream `i`, `m_axis_edges` becomes `o_edges`, and so on. A payload has
    `pixels`, each with its channels, and `user` and `last`; that of an endless stream has
    `samples` and `last`. A packed one has `data` and `keep` in place of `pixels`, and a plain one
    has no `user`. The buses become `axil` and `axi`.
    """

    status: Signal
    irq: Signal

    def __init__(
        self, top: Top, *, inputs: Sequence[VideoPort], outputs: Sequence[VideoPort]
    ) -> None:
        self._top, pins = top, top.signature.members
        top.own_clock = False
        self._streams = {
            letter + port.prefix.partition("_axis")[2]: port
            for letter, ports in (("i", inputs), ("o", outputs))
            for port in ports
        }
        members: dict[str, Any] = {
            name: (In if name[0] == "i" else Out)(stream.Signature(_payload(port)))
            for name, port in self._streams.items()
        }
        for name, prefix in _BUSES.items():
            if bus := {n.removeprefix(prefix): m for n, m in pins.items() if n.startswith(prefix)}:
                members[name] = Out(wiring.Signature(bus))
        super().__init__({**members, "status": pins["status"], "irq": pins["irq"]})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.core = top = self._top
        outside: dict[str, Any] = {"status": self.status, "irq": self.irq}
        for name, port in self._streams.items():
            own = getattr(self, name)
            content, *marks = own.p.shape().members
            parts = {"data": Cat(own.p[content])} | {each: own.p[each] for each in marks}
            parts |= {"valid": own.valid, "ready": own.ready}
            outside |= {f"{port.prefix}_t{part}": value for part, value in parts.items()}
        for name in _BUSES.keys() & self.signature.members.keys():
            bus = getattr(self, name)
            outside |= {_BUSES[name] + pin: getattr(bus, pin) for pin in bus.signature.members}
        for pin, member in top.signature.members.items():
            if (outer := outside.get(pin)) is not None:
                inner = getattr(top, pin)
                m.d.comb += inner.eq(outer) if member.flow == In else outer.eq(inner)
        return m
