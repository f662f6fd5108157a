"""The AXI edge that wraps a video circuit into a core's top level.

s_axis_* --> Framer --+             +--> m_axis_*
                      +--> circuit -+
s_axis_* --> Framer --+       ^     +--> m_axis_*
s_axil_* --> RegisterFile ----+ settings
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_
from typing import Any

from amaranth.hdl import Cat, Const, Module, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.axi.registers import RegisterFile
from rasterloom.hdl.axi.results import Readable, Result
from rasterloom.hdl.axi.settings import Register, Setting
from rasterloom.hdl.axi.top import Top, prefixed, top_signature
from rasterloom.hdl.memory import MEMORY_FAULTS, MEMORY_PREFIX, FrameStore, Master, MemoryBus
from rasterloom.hdl.network import Network
from rasterloom.hdl.network.branching import forked
from rasterloom.hdl.video import MOST_FRAMES_INSIDE, VideoPort, video
from rasterloom.hdl.video.admission import Admission
from rasterloom.hdl.video.framing import FAULTS, Framer

STORING_STATUS = {**FAULTS, **MEMORY_FAULTS}


def joined(inputs: Sequence[VideoPort]) -> data.StructLayout:
    """What a circuit receives from the shell: each input's pixels, side by side."""
    return video(data.StructLayout({port.name: port.pixel for port in inputs}), inputs[0].lanes)


def _members(port: VideoPort, flow: Any) -> dict[str, wiring.Member]:
    widths = {"tdata": port.data_bits, "tkeep": port.word_bits // 8, "tvalid": 1, "tready": 1}
    widths |= {"tuser": int(port.has_user), "tlast": 1}
    return {
        f"{port.prefix}_{name}": (flow.flip() if name == "tready" else flow)(width)
        for name, width in widths.items()
        if width
    }


def video_members(
    inputs: Sequence[VideoPort], outputs: Sequence[VideoPort], memory: MemoryBus | None
) -> dict[str, wiring.Member]:
    """The video ports and any to memory, under the names that they have in Verilog."""
    each = [*(_members(port, In) for port in inputs), *(_members(port, Out) for port in outputs)]
    each += [prefixed(MEMORY_PREFIX, memory.signature)] if memory else []
    return {name: member for members in each for name, member in members.items()}


class Shell(Top):
    """Gives `circuit` flat AXI ports, whole aligned frames, and settings that hold still.

    The circuit has streams `i` (see `joined`) and `o`, whose valid and payload are registers, and
    a `settings` port, in which those called `sides` are a frame's rows and columns. With several
    outputs, `o` has a video beat under each one's name, with a flag `keep` beside its other fields.
    The circuit may also be a `Network`.

    New settings are applied when no frame is inside, and `Admission` decides which frames get them.
    With no `registers` there is no bus, and settings keep their reset values. With a `memory`, the
    circuit's `stores` share one port to it.
    """

    def __init__(
        self,
        circuit: Any,
        *,
        inputs: Sequence[VideoPort],
        outputs: Sequence[VideoPort],
        settings: Sequence[Setting],
        sides: tuple[str, str],
        registers: Sequence[Register],
        skew: int,
        memory: MemoryBus | None = None,
        stores: Sequence[FrameStore] = (),
        readable: Sequence[Readable] = (),
    ) -> None:
        self._readable, self._results = readable, {each.name: Result(each) for each in readable}
        self._memory, self._stores, self._sides = memory, stores, sides
        self._circuit, self._inputs, self._outputs = circuit, inputs, outputs
        self._network = circuit if isinstance(circuit, Network) else None
        self._settings, self._registers, self._skew = settings, registers, skew
        largest = {setting.name: setting.values[-1] for setting in settings}
        self._largest = [largest[side] for side in sides]
        super().__init__(top_signature(self._members(), registers, self._status()))

    def _members(self) -> dict[str, wiring.Member]:
        return video_members(self._inputs, self._outputs, self._memory)

    def _status(self) -> Mapping[str, str]:
        return STORING_STATUS if self._memory else FAULTS

    def _pin(self, port: VideoPort, name: str) -> Any:
        return getattr(self, f"{port.prefix}_{name}")

    def elaborate(self, platform: Any) -> Module:
        m = self.clocked()
        m.submodules.circuit = self._circuit
        framers = self._framers(m)
        frames_done = self._give(m)

        start = Signal()
        abandon = Signal()
        inside = self._inside(m, start, frames_done)
        settled, clear, irq_enable = self._control(
            m, framers, empty=~Cat(inside).any(), frame_done=frames_done[0]
        )
        settled = settled & ~self._network.settling if self._network else settled
        all_waiting = Cat(framer.waiting for framer in framers).all()
        full = self._is_full(inside)
        m.d.sync += abandon.eq(Cat(framer.faults.overrun for framer in framers).any())
        m.d.sync += start.eq(all_waiting & settled & ~(start | abandon | full))
        for framer in framers:
            m.d.comb += [framer.start.eq(start), framer.abandon.eq(abandon)]

        faults = self._faults(m, framers)
        events = Cat(faults, self._store(m, self._memory)) if self._memory else faults
        self.report(m, events, clear=clear, irq_enable=irq_enable)
        return m

    def _framers(self, m: Module) -> list[Framer]:
        """They feed the circuit from the input ports."""
        framers = [self._receive(m, port) for port in self._inputs]
        self._join(m, [each.o for each in framers])
        return framers

    def _faults(self, m: Module, framers: Sequence[Framer]) -> Value:
        faults: Value = reduce(or_, (framer.faults.as_value() for framer in framers))
        return faults

    def _give(self, m: Module) -> list[Value]:
        """Drive the output ports. Returns for each a pulse when a frame has left."""
        sources = self._sources(m)
        frames_done = [self._send(m, *each) for each in zip(self._outputs, sources, strict=True)]
        for each in self._readable:
            source = sources[self._outputs.index(each.port)]
            m.submodules[f"{each.name}_result"] = result = self._results[each.name]
            m.d.comb += [result.write.eq(source.valid & source.ready)]
            m.d.comb += [result.last.eq(source.p.edges.right & source.p.edges.bottom)]
            m.d.comb += [
                result.pixel[c.name].eq(source.p.pixels[0][c.name]) for c in each.port.channels
            ]
        return frames_done

    def _inside(self, m: Module, start: Value, frames_done: list[Value]) -> list[Signal]:
        """How many frames have started and are not done, for each place where they end."""
        if self._network:
            frames_done = frames_done + self._network.finished
            m.d.comb += self._network.start.eq(start)
        inside = [Signal(range(MOST_FRAMES_INSIDE + 1), name="inside") for _ in frames_done]
        m.d.sync += [n.eq(n + start - done) for n, done in zip(inside, frames_done, strict=True)]
        return inside

    def _is_full(self, inside: Sequence[Signal]) -> Value:
        return Cat(each == MOST_FRAMES_INSIDE for each in inside).any()

    def _store(self, m: Module, bus: MemoryBus, *more: Any) -> Value:
        """Drive the memory port, for the stores and any `more` like them. Returns its faults."""
        readers = [each.port for store in (*self._stores, *more) for each in store.readers]
        writers = [each for store in (*self._stores, *more) for each in store.writers]
        m.submodules.master = master = Master(bus, readers, [w.port for w in writers], apart=True)
        m.d.comb += Cat(each.settled for each in writers).eq(master.settled)
        self.attach(m, MEMORY_PREFIX, master.axi)
        return master.faults

    def _receive(self, m: Module, port: VideoPort) -> Framer:
        (rows, columns), (height, width) = self._sides, self._largest
        m.submodules[f"{port.name}_framer"] = framer = Framer(
            port, max_width=width, max_height=height, skew=self._skew
        )
        tdata = self._pin(port, "tdata")
        for lane, channel, offset in port.fields():
            m.d.comb += framer.i.p.pixels[lane][channel.name].eq(tdata[offset:][: channel.bits])
        self._feed(m, port, framer)
        m.d.comb += [
            framer.width.eq(self._circuit.settings[columns]),
            framer.height.eq(self._circuit.settings[rows]),
        ]
        return framer

    def _feed(self, m: Module, port: VideoPort, framer: Framer) -> None:
        """Join all of a port's pins but its data."""
        m.d.comb += [
            framer.i.p.user.eq(self._pin(port, "tuser")),
            framer.i.p.last.eq(self._pin(port, "tlast")),
            framer.i.valid.eq(self._pin(port, "tvalid")),
            self._pin(port, "tready").eq(framer.i.ready),
        ]

    def _join(self, m: Module, streams: Sequence[Any]) -> None:
        """Pass on one beat of every input at once. A spare register breaks the `ready` path."""
        sink = self._circuit.i
        beat: Any = Signal(sink.payload.shape())
        m.d.comb += [
            beat.edges.eq(streams[0].p.edges),
            beat.last_lane.eq(streams[0].p.last_lane),
        ]
        all_valid = Cat(each.valid for each in streams).all()
        spare = Signal(sink.payload.shape(), reset_less=True)
        spare_full = Signal()
        for port, source in zip(self._inputs, streams, strict=True):
            pairs = zip(beat.pixels, source.p.pixels, strict=True)
            m.d.comb += [pixel[port.name].eq(own) for pixel, own in pairs]
            m.d.comb += source.ready.eq(all_valid & ~spare_full)
        m.d.comb += [sink.valid.eq(all_valid | spare_full), sink.payload.eq(spare)]
        with m.If(~spare_full):
            m.d.comb += sink.payload.eq(beat)
            m.d.sync += spare.eq(beat)
        m.d.sync += spare_full.eq(sink.valid & ~sink.ready)

    def _sources(self, m: Module) -> list[Any]:
        """A registered stream for each output."""
        if self._network:
            return self._network.outputs
        source = self._circuit.o
        if len(self._outputs) == 1:
            return [source]
        beats = [source.payload[port.name] for port in self._outputs]
        branches = [
            stream.Signature(beat.shape()).create(path=(port.name,))
            for port, beat in zip(self._outputs, beats, strict=True)
        ]
        forked(m, source, beats, branches)
        return branches

    def _send(self, m: Module, port: VideoPort, source: Any) -> Value:
        """Drive an output port. Returns a pulse for each frame that has left."""
        tdata, edges = self._pin(port, "tdata"), source.p.edges
        pixels = [source.p.pixels[lane] for lane in range(port.lanes)]
        for lane, channel, offset in port.fields():
            m.d.comb += tdata[offset : offset + channel.bits].eq(pixels[lane][channel.name])
        if port.has_user:
            m.d.comb += self._pin(port, "tuser").eq(edges.left & edges.top)
        m.d.comb += [
            self._pin(port, "tlast").eq(edges.right & edges.bottom if port.plain else edges.right),
            self._pin(port, "tvalid").eq(source.valid),
            source.ready.eq(self._pin(port, "tready")),
        ]
        frame_done = Signal()
        m.d.sync += frame_done.eq(source.valid & source.ready & edges.right & edges.bottom)
        return frame_done

    def _admit(self, m: Module, framers: Sequence[Framer], empty: Value) -> Admission:
        [heights] = (each.values for each in self._settings if each.name == self._sides[0])
        m.submodules.admission = admission = Admission(len(framers), heights=heights)
        for framer, port in zip(framers, admission.inputs, strict=True):
            wiring.connect(m, framer.admission, port)
        m.d.comb += [
            admission.height.eq(self._circuit.settings[self._sides[0]]),
            admission.start.eq(framers[0].start),
            admission.flush.eq(framers[0].abandon),
            admission.empty.eq(empty & ~framers[0].start),
        ]
        return admission

    def _freeze(self, m: Module) -> tuple[Value, Value, Value]:
        """`_control`, with no bus."""
        m.d.comb += [self._circuit.settings[each.name].eq(each.reset) for each in self._settings]
        return Const(1), Const(0, len(self.status)), ~Const(0, len(self.status))

    def _control(
        self, m: Module, framers: Sequence[Framer], *, empty: Value, frame_done: Value
    ) -> tuple[Value, Value, Value]:
        """Drive the settings. Returns: a frame may start, status to clear, status to signal."""
        settings = self._circuit.settings
        if not self._registers:
            frozen = self._freeze(m)
            if len(framers) > 1:
                m.d.comb += self._admit(m, framers, empty).enabled.eq(1)
            return frozen
        m.submodules.registers = registers = RegisterFile(
            self._registers, self._settings, inputs=len(framers), results=self._results
        )
        self.attach(m, "s_axil", registers.bus)
        admission = self._admit(m, framers, empty)
        m.d.comb += [
            settings.eq(registers.settings),
            registers.apply.eq(admission.may_apply),
            registers.status.eq(self.status),
            registers.frame_done.eq(frame_done),
            registers.dropped.eq(sum(framer.dropped for framer in framers)),
            admission.enabled.eq(registers.enabled),
            admission.changing.eq(registers.changing),
            admission.pending.eq(registers.pending),
            admission.applies.eq(registers.applies),
        ]
        if self._network:
            m.d.comb += self._network.loading.eq(registers.loading)
        return admission.may_start & ~registers.loading, registers.clear, registers.irq_enable
