"""The shells of a core whose streams are packed, plain, side by side or short of some channels."""

from collections.abc import Sequence
from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring

from rasterloom.hdl.axi.registers import RegisterFile
from rasterloom.hdl.dma.edge import Edge
from rasterloom.hdl.dma.packer import Packer
from rasterloom.hdl.dma.splitter import Splitter
from rasterloom.hdl.dma.transfers import Transfers
from rasterloom.hdl.dma.unpacker import Unpacker
from rasterloom.hdl.video import Channel, VideoPort, beats_of
from rasterloom.hdl.video.framing import FAULT_LAYOUT, Framer
from rasterloom.hdl.video.shell import Shell, video_members


class EdgeShell(Shell):
    """A `Shell` with the ports of an `edge`. Its inputs mark their frames and lines."""

    def __init__(self, circuit: Any, edge: Edge, **rest: Any) -> None:
        self._edge = edge
        self._unpackers: list[Unpacker] = []
        self._beats: list[Any] = []
        self._counts: dict[str, Value] = {}
        super().__init__(circuit, **rest)

    def _members(self) -> dict[str, wiring.Member]:
        return video_members(self._edge.inputs, self._edge.outputs, self._memory)

    def _unpacker(self, m: Module, port: VideoPort) -> Unpacker:
        """Its beats go to the circuit. Its words are for the caller to bring."""
        (rows, columns), (height, width) = self._sides, self._largest
        lanes, views = self._inputs[0].lanes, self._edge.views
        m.submodules[f"{port.name}_unpacker"] = unpacker = Unpacker(
            port, lanes=lanes, views=views, max_width=width, max_height=height
        )
        m.d.comb += unpacker.width.eq(self._circuit.settings[columns])
        m.d.comb += unpacker.height.eq(self._circuit.settings[rows])
        self._unpackers.append(unpacker)
        if views == 1:
            self._beats.append(unpacker.o)
            return unpacker
        m.submodules.splitter = splitter = Splitter(
            unpacker.o.payload.shape(), views=views, beats=beats_of(width, lanes)
        )
        wiring.connect(m, unpacker.o, splitter.i)
        self._beats += splitter.o
        return unpacker

    def _word(self, port: VideoPort, units: int) -> tuple[Value, Value]:
        """An input's word, with zeros for the bytes not kept, and which units are missing."""
        tdata = self._pin(port, "tdata")
        if not port.word_bits:
            return tdata[: port.lanes * port.pixel_bits], Const(0, units)
        keep = self._pin(port, "tkeep")
        kept = Cat(Mux(each, tdata.word_select(n, 8), 0) for n, each in enumerate(keep))
        return kept, Cat(~keep.word_select(n, len(keep) // units)[-1] for n in range(units))

    def _framers(self, m: Module) -> list[Framer]:
        if self._edge.inputs == tuple(self._inputs):
            return super()._framers(m)
        framers = [self._of_words(m, port) for port in self._edge.inputs]
        self._join(m, self._beats)
        return framers

    def _of_words(self, m: Module, port: VideoPort) -> Framer:
        """A framer makes whole frames of words. To it, their units are pixels."""
        unpacker, (height, width) = self._unpacker(m, port), self._largest
        bits, units, _, pixel = unpacker.packing
        scale, channels = (
            pixel * self._edge.views,
            (Channel("data", 0, bits), Channel("missing", bits, 1)),
        )
        m.submodules[f"{port.name}_framer"] = framer = Framer(
            VideoPort(port.name, port.prefix, channels, units),
            max_width=width * scale,
            max_height=height,
            skew=self._skew,
        )
        word, missing = self._word(port, units)
        for number, unit in enumerate(framer.i.p.pixels):
            m.d.comb += [
                unit.data.eq(word.word_select(number, bits)),
                unit.missing.eq(missing[number]),
            ]
        self._feed(m, port, framer)
        m.d.sync += framer.width.eq(unpacker.width * scale)
        m.d.comb += [
            framer.height.eq(unpacker.height),
            unpacker.i.p.data.eq(Cat(unit.data for unit in framer.o.p.pixels)),
            unpacker.i.p.missing.eq(Cat(unit.missing for unit in framer.o.p.pixels)),
            unpacker.i.valid.eq(framer.o.valid),
            framer.o.ready.eq(unpacker.i.ready),
        ]
        return framer

    def _short(self, m: Module, fault: str) -> Value:
        """The status bits, with this one for a missing pixel."""
        faults: Any = Signal(FAULT_LAYOUT)
        m.d.comb += faults[fault].eq(Cat(each.short for each in self._unpackers).any())
        return Value.cast(faults)

    def _faults(self, m: Module, framers: Sequence[Framer]) -> Value:
        return super()._faults(m, framers) | self._short(m, "short_line")

    def _packed(self, m: Module, port: VideoPort, source: Any) -> stream.Interface:
        lanes = len(source.p.pixels)
        m.submodules[f"{port.name}_packer"] = packer = Packer(
            source.payload.shape(), port, lanes=lanes
        )
        m.d.comb += [packer.i.payload.eq(source.payload), packer.i.valid.eq(source.valid)]
        m.d.comb += source.ready.eq(packer.i.ready)
        return packer.o

    def _send(self, m: Module, port: VideoPort, source: Any) -> Value:
        port = self._edge.outputs[self._outputs.index(port)]
        if not port.word_bits:
            return super()._send(m, port, source)
        words = self._packed(m, port, source)
        for name in ("data", "keep", "last", *["user"] * port.has_user):
            m.d.comb += self._pin(port, f"t{name}").eq(words.payload[name])
        m.d.comb += self._pin(port, "tvalid").eq(words.valid)
        m.d.comb += words.ready.eq(self._pin(port, "tready"))
        frame_done = Signal()
        m.d.sync += frame_done.eq(words.valid & words.ready & words.p.ends)
        return frame_done


class PlainShell(EdgeShell):
    """Its inputs are counted. It takes no frame's first word before that frame can start.

    So a frame has the settings of all writes that were answered before then, and of no others.
    """

    def elaborate(self, platform: Any) -> Module:
        m = self.clocked()
        m.submodules.circuit = self._circuit
        inputs = [self._transfers(m, port) for port in self._edge.inputs]
        self._join(m, self._beats)
        start = Signal()
        frames_done = self._give(m)
        inside = self._inside(m, start, frames_done)
        full, empty = self._is_full(inside), ~Cat(inside).any()
        ready = Cat(each.waiting for each in inputs).all() & ~(start | full)
        if self._network:
            ready &= ~self._network.settling
        if self._registers:
            registers = self._register_file(m, frames_done[0])
            m.d.comb += registers.apply.eq(empty & ~start)
            ready &= registers.enabled & ~(registers.changing | registers.loading)
            clear: Value = registers.clear
            irq_enable: Value = registers.irq_enable
        else:
            _, clear, irq_enable = self._freeze(m)
        m.d.sync += start.eq(ready)
        m.d.comb += [each.start.eq(start) for each in inputs]
        faults = self._short(m, "short_frame")
        events = Cat(faults, self._store(m, self._memory)) if self._memory else faults
        self.report(m, events, clear=clear, irq_enable=irq_enable)
        return m

    def _transfers(self, m: Module, port: VideoPort) -> Transfers:
        unpacker = self._unpacker(m, port)
        m.submodules[f"{port.name}_transfers"] = transfers = Transfers(unpacker.packing.words)
        wiring.connect(m, transfers.o, unpacker.i)
        m.d.comb += [
            transfers.i.p.word.eq(Cat(self._word(port, unpacker.packing.word))),
            transfers.i.p.last.eq(self._pin(port, "tlast")),
            transfers.i.valid.eq(self._pin(port, "tvalid")),
            self._pin(port, "tready").eq(transfers.i.ready),
            transfers.finished.eq(unpacker.finished),
        ]
        return transfers

    def _register_file(self, m: Module, frame_done: Value) -> RegisterFile:
        m.submodules.registers = registers = RegisterFile(
            self._registers, self._settings, results=self._results, counts=self._counts
        )
        self.attach(m, "s_axil", registers.bus)
        m.d.comb += self._circuit.settings.eq(registers.settings)
        m.d.comb += [registers.status.eq(self.status), registers.frame_done.eq(frame_done)]
        if self._network:
            m.d.comb += self._network.loading.eq(registers.loading)
        return registers
