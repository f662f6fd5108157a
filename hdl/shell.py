"""The AXI edge that wraps a circuit into a core's top level.

s_axis_* --> Framer --+
                      +--> circuit --> m_axis_*
s_axis_* --> Framer --+       ^
s_axil_* --> RegisterFile ----+ settings
"""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any

from amaranth.hdl import Cat, ClockDomain, ClockSignal, Const, Module, ResetSignal, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.framing import FAULTS, Framer
from rasterloom.hdl.registers import AXI_LITE, RegisterFile, Setting
from rasterloom.hdl.video import VideoPort, video

_MOST_FRAMES_INSIDE = 15


def joined(inputs: Sequence[VideoPort]) -> data.StructLayout:
    """What a circuit receives from the shell: one pixel of each input, side by side."""
    return video(data.StructLayout({port.name: port.pixel for port in inputs}))


def _members(port: VideoPort, flow: Any) -> dict[str, wiring.Member]:
    widths = {"tdata": port.data_bits, "tvalid": 1, "tready": 1, "tuser": 1, "tlast": 1}
    return {
        f"{port.prefix}_{name}": (flow.flip() if name == "tready" else flow)(width)
        for name, width in widths.items()
    }


def shell_signature(
    inputs: Sequence[VideoPort], output: VideoPort, *, bus: bool
) -> wiring.Signature:
    """A core's ports, under the names that they have in Verilog."""
    members = {"aclk": In(1), "aresetn": In(1)}
    for port in inputs:
        members |= _members(port, In)
    members |= _members(output, Out)
    if bus:
        members |= {f"s_axil_{name}": member for name, member in AXI_LITE.members.items()}
    return wiring.Signature({**members, "status": Out(len(FAULTS)), "irq": Out(1)})


class Shell(wiring.Component):
    """Gives `circuit` flat AXI ports, whole aligned frames, and settings that hold still.

    The circuit has streams `i` (see `joined`) and `o`, whose valid and payload are registers, and
    a `settings` port that includes `width` and `height`. New settings are applied when no frame is
    inside; a frame that arrives first waits for that. With `identity` None there is no register
    bus, and settings keep their reset values.
    """

    aclk: Signal
    aresetn: Signal
    status: Signal
    irq: Signal

    def __init__(
        self,
        circuit: Any,
        *,
        inputs: Sequence[VideoPort],
        output: VideoPort,
        settings: Sequence[Setting],
        skew: int,
        identity: int | None,
    ) -> None:
        self._circuit, self._inputs, self._output = circuit, inputs, output
        self._settings, self._skew, self._identity = settings, skew, identity
        super().__init__(shell_signature(inputs, output, bus=identity is not None))

    def _pin(self, port: VideoPort, name: str) -> Any:
        return getattr(self, f"{port.prefix}_{name}")

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.domains.sync = ClockDomain(local=True)
        m.d.comb += [ClockSignal().eq(self.aclk), ResetSignal().eq(~self.aresetn)]
        m.submodules.circuit = self._circuit
        framers = [self._receive(m, port) for port in self._inputs]
        self._join(m, framers)
        frame_done = self._send(m)

        start, inside = Signal(), Signal(range(_MOST_FRAMES_INSIDE + 1))
        m.d.sync += inside.eq(inside + start - frame_done)
        pending, clear, irq_enable = self._control(m, (inside == 0) & ~start, frame_done)
        all_waiting = Cat(framer.waiting for framer in framers).all()
        abandon = Signal()
        m.d.sync += abandon.eq(Cat(framer.faults.overrun for framer in framers).any())
        held_back = start | abandon | pending | (inside == _MOST_FRAMES_INSIDE)
        m.d.sync += start.eq(all_waiting & ~held_back)
        for framer in framers:
            m.d.comb += [framer.start.eq(start), framer.abandon.eq(abandon)]
            m.d.comb += framer.alone.eq(~all_waiting)

        faults = reduce(or_, (framer.faults.as_value() for framer in framers))
        m.d.sync += self.status.eq(self.status & ~clear | faults)
        m.d.sync += self.irq.eq((self.status & irq_enable).any())
        return m

    def _receive(self, m: Module, port: VideoPort) -> Framer:
        largest = {setting.name: setting.values[-1] for setting in self._settings}
        framer = Framer(
            port.pixel, max_width=largest["width"], max_height=largest["height"], skew=self._skew
        )
        m.submodules[f"{port.name}_framer"] = framer
        tdata = self._pin(port, "tdata")
        m.d.comb += [
            *(
                framer.i.p.pixel[c.name].eq(tdata.bit_select(c.offset, c.bits))
                for c in port.channels
            ),
            framer.i.p.user.eq(self._pin(port, "tuser")),
            framer.i.p.last.eq(self._pin(port, "tlast")),
            framer.i.valid.eq(self._pin(port, "tvalid")),
            self._pin(port, "tready").eq(framer.i.ready),
            framer.width.eq(self._circuit.settings.width),
            framer.height.eq(self._circuit.settings.height),
        ]
        return framer

    def _join(self, m: Module, framers: Sequence[Framer]) -> None:
        """Pass on one pixel of every input at once. A spare register breaks the `ready` path."""
        sink = self._circuit.i
        beat: Any = Signal.like(sink.payload)
        m.d.comb += beat.edges.eq(framers[0].o.p.edges)
        all_valid = Cat(framer.o.valid for framer in framers).all()
        spare, spare_full = Signal.like(sink.payload, reset_less=True), Signal()
        for port, framer in zip(self._inputs, framers, strict=True):
            m.d.comb += beat.pixel[port.name].eq(framer.o.p.pixel)
            m.d.comb += framer.o.ready.eq(all_valid & ~spare_full)
        m.d.comb += [sink.valid.eq(all_valid | spare_full), sink.payload.eq(spare)]
        with m.If(~spare_full):
            m.d.comb += sink.payload.eq(beat)
            m.d.sync += spare.eq(beat)
        m.d.sync += spare_full.eq(sink.valid & ~sink.ready)

    def _send(self, m: Module) -> Value:
        """Drive the output port. Returns a pulse for each frame that has left."""
        port, source = self._output, self._circuit.o
        tdata, edges = self._pin(port, "tdata"), source.p.edges
        m.d.comb += [
            *(tdata.bit_select(c.offset, c.bits).eq(source.p.pixel[c.name]) for c in port.channels),
            self._pin(port, "tuser").eq(edges.left & edges.top),
            self._pin(port, "tlast").eq(edges.right),
            self._pin(port, "tvalid").eq(source.valid),
            source.ready.eq(self._pin(port, "tready")),
        ]
        frame_done = Signal()
        m.d.sync += frame_done.eq(source.valid & source.ready & edges.right & edges.bottom)
        return frame_done

    def _control(self, m: Module, empty: Value, frame_done: Value) -> tuple[Value, Value, Value]:
        """Drive the settings. Returns: new ones are pending, status to clear, status to signal."""
        settings = self._circuit.settings
        if self._identity is None:
            m.d.comb += [settings[setting.name].eq(setting.reset) for setting in self._settings]
            return Const(0), Const(0, len(FAULTS)), ~Const(0, len(FAULTS))
        m.submodules.registers = registers = RegisterFile(self._settings, identity=self._identity)
        for name, member in AXI_LITE.members.items():
            outer, inner = getattr(self, f"s_axil_{name}"), getattr(registers.bus, name)
            m.d.comb += inner.eq(outer) if member.flow == In else outer.eq(inner)
        m.d.comb += [
            settings.eq(registers.settings),
            registers.apply.eq(empty),
            registers.status.eq(self.status),
            registers.frame_done.eq(frame_done),
        ]
        return registers.pending, registers.clear, registers.irq_enable
