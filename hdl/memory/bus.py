"""The shape of an AXI4 port."""

from dataclasses import dataclass

from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.axi import axi_signature

MEMORY_PREFIX = "m_axi"
PAGE_BYTES = 4096  # No burst may cross from one page to the next.
ID_BITS = 4


@dataclass(frozen=True, kw_only=True)
class MemoryBus:
    """`data_bits` and `max_burst`, which is in beats, are powers of two."""

    data_bits: int
    address_bits: int
    max_burst: int

    @property
    def beat_bytes(self) -> int:
        return self.data_bits // 8

    @property
    def page_beats(self) -> int:
        return PAGE_BYTES // self.beat_bytes

    @property
    def longest_burst(self) -> int:
        return min(self.max_burst, self.page_beats)

    @property
    def queue_beats(self) -> int:
        """How far a port may run ahead: a block RAM's depth less a queue's own needs."""
        return max(4 * self.longest_burst, 512) - 8

    @property
    def beat_addresses(self) -> range:
        return range((1 << self.address_bits) // self.beat_bytes)

    @property
    def burst(self) -> data.StructLayout:
        """The address in beats, and the length less one."""
        return data.StructLayout(
            {"address": self.beat_addresses, "length": range(self.longest_burst)}
        )

    @property
    def signature(self) -> wiring.Signature:
        """As the manager sees it."""
        command = {"id": ID_BITS, "addr": self.address_bits, "len": 8, "size": 3, "burst": 2}
        command |= {"lock": 1, "cache": 4, "prot": 3}
        return axi_signature(
            aw=(Out, command),
            w=(Out, {"data": self.data_bits, "strb": self.beat_bytes, "last": 1}),
            b=(In, {"id": ID_BITS, "resp": 2}),
            ar=(Out, command),
            r=(In, {"id": ID_BITS, "data": self.data_bits, "resp": 2, "last": 1}),
        )
