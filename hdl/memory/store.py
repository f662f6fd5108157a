"""The base of a stage that keeps frames in memory."""

from collections.abc import Sequence
from math import ceil
from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import data

from rasterloom.hdl.memory.bus import MemoryBus
from rasterloom.hdl.memory.frames import FrameWriter
from rasterloom.hdl.stream.block import StreamBlock


class FrameStore(StreamBlock):
    """A video stage whose memory starts `offset` beats after the setting `memory_page`.

    The shell joins its `readers` and `writers` to a `Master`.

    Attributes:
        USUAL_WAIT: the cycles that a stage's latency allows memory, to answer a read or a write.
    """

    USUAL_WAIT = 32

    readers: Sequence[Any]  # each with a `port` and `beat_bytes`, as a `FrameReader` has
    writers: Sequence[FrameWriter]

    def __init__(
        self, layout: Any, output: Any, *, settings: data.StructLayout, bus: MemoryBus, offset: int
    ) -> None:
        self._bus, self._offset = bus, offset
        super().__init__(layout, output, settings)

    @property
    def peak_bytes(self) -> int:
        """The most that it moves in a cycle, to and from memory."""
        return sum(port.beat_bytes for port in (*self.readers, *self.writers))

    def _cycles_a_beat(self) -> int:
        """More than one if the port is too narrow for all the readers at once."""
        return ceil(sum(port.beat_bytes for port in self.readers) / self._bus.beat_bytes)

    def _module(self, area: data.StructLayout) -> tuple[Module, Any]:
        """With the ports in it. Also gives the `area` of a whole frame at the store's start."""
        m = Module()
        whole: Any = Signal(area, name="whole", reset_less=True)
        for kind, ports in (("reader", self.readers), ("writer", self.writers)):
            for number, port in enumerate(ports):
                m.submodules[f"{kind}_{number}"] = port
        page = self.settings.memory_page << self._bus.page_beats.bit_length() - 1
        m.d.sync += [
            whole.address.eq(page + self._offset),
            whole.right.eq(self.settings.width - 1),
            whole.bottom.eq(self.settings.height - 1),
        ]
        return m, whole
