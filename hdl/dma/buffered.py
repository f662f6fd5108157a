"""The shell of a core that works from frame buffers to frame buffers."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring

from rasterloom.hdl.axi.top import prefixed
from rasterloom.hdl.dma.edge import buffer_names
from rasterloom.hdl.dma.rows import RowReader, RowWriter
from rasterloom.hdl.dma.streamed import PlainShell
from rasterloom.hdl.memory import JOB_STATUS, MEMORY_PREFIX, MemoryBus
from rasterloom.hdl.video import VideoPort


class _Buffers(NamedTuple):
    readers: list[RowReader]
    writers: list[RowWriter]


def items_register(port: VideoPort) -> str:
    """The one that says how long a list is."""
    return f"out_{port.name}_items"


class BufferedShell(PlainShell):
    """Each `start` takes one frame from each input's buffer, and fills each output's.

    The settings `<buffer>_address`, `_address_high` and `_stride` follow the circuit's own, and
    are in bytes. New settings apply between jobs.
    """

    _memory: MemoryBus

    def _members(self) -> dict[str, wiring.Member]:
        return prefixed(MEMORY_PREFIX, self._memory.signature)

    def _status(self) -> Mapping[str, str]:
        return JOB_STATUS

    def elaborate(self, platform: Any) -> Module:
        m = self.clocked()
        m.submodules.circuit = self._circuit
        start = Signal()
        idle = Signal(init=1)
        done = Signal()
        self._start, self._buffers = start, _Buffers([], [])
        for port in self._edge.inputs:
            self._fetch(m, port)
        self._join(m, self._beats)
        read = [each.finished for each in self._unpackers]
        inside = self._inside(m, start, self._give(m) + read)

        registers = self._register_file(m, done)
        names = buffer_names(self._edge.inputs, self._edge.outputs)
        buffers: list[RowReader | RowWriter] = [*self._buffers.readers, *self._buffers.writers]
        for name, buffer in zip(names, buffers, strict=True):
            self._place(m, buffer, name, registers.settings)
        storing: list[Any] = [each for store in self._stores for each in store.writers]
        storing += self._buffers.writers
        quiet = Signal()
        m.d.sync += quiet.eq(~(idle | start | Cat(*inside, (each.busy for each in storing)).any()))
        waits = ~registers.started | registers.pending | registers.loading | done
        if self._network:
            waits |= self._network.settling
        m.d.comb += registers.apply.eq(idle)
        m.d.sync += [idle.eq(Mux(idle, waits, quiet)), start.eq(idle & ~waits)]
        m.d.sync += done.eq(quiet & ~idle)
        events = Cat(done, self._store(m, self._memory, self._buffers))
        self.report(m, events, clear=registers.clear, irq_enable=registers.irq_enable)
        return m

    def _place(self, m: Module, buffer: RowReader | RowWriter, name: str, settings: Any) -> None:
        own = {n.removeprefix(name): settings[n] for n, _ in settings.shape()}
        shift = self._memory.beat_bytes.bit_length() - 1
        address = Cat(own["_address"], own.get("_address_high", ()))
        m.d.comb += [buffer.address.eq(address >> shift), buffer.start.eq(self._start)]
        m.d.comb += buffer.stride.eq(own.get("_stride", 0) >> shift)

    def _fetch(self, m: Module, port: VideoPort) -> None:
        unpacker, (height, width), views = self._unpacker(m, port), self._largest, self._edge.views
        m.submodules[f"{port.name}_reader"] = reader = RowReader(
            self._memory, max_words=port.beats(1, views * width), max_rows=height
        )
        self._buffers.readers.append(reader)
        _, word, _, pixel = unpacker.packing
        # Settings are there a cycle before `start`.
        m.d.sync += reader.length.eq(unpacker.width * (pixel * views) - 1 >> word.bit_length() - 1)
        m.d.sync += reader.rows.eq(unpacker.height - 1)
        m.d.comb += [unpacker.i.p.data.eq(reader.o.payload), unpacker.i.valid.eq(reader.o.valid)]
        m.d.comb += reader.o.ready.eq(unpacker.i.ready)

    def _send(self, m: Module, port: VideoPort, source: Any) -> Value:
        port = self._edge.outputs[self._outputs.index(port)]
        words = self._packed(m, port, source)
        m.submodules[f"{port.name}_writer"] = writer = RowWriter(self._memory, port)
        self._buffers.writers.append(writer)
        wiring.connect(m, words, writer.i)
        if port.limit:
            items = Signal(range(port.limit + 1))
            with m.If(self._start):
                m.d.sync += items.eq(0)
            with m.Elif(source.valid & source.ready & ~source.p.edges.right):
                m.d.sync += items.eq(items + 1)
            self._counts[items_register(port)] = items
        frame_done = Signal()
        m.d.sync += frame_done.eq(words.valid & words.ready & words.p.ends)
        return frame_done
