"""The parameters of a core's port to off-chip memory."""

from rasterloom.gen.options import option
from rasterloom.gen.parameters import ImageParameters
from rasterloom.hdl.memory import MemoryBus

WIDEST_BUS = 1024  # AXI's limit
NARROWEST_BUS = 32


class MemoryPortParameters(ImageParameters):
    """A core's class works out `axi_width`, if it is not given."""

    axi_width: int = option(  # type: ignore[assignment]
        None,
        "bits of the memory port; unless given, enough for --unroll",
        kind=int,
        limits=(NARROWEST_BUS, WIDEST_BUS),
        power_of_two=True,
    )
    max_burst: int = option(64, "beats in the longest burst", limits=(2, 256), power_of_two=True)
    address_bits: int = option(36, "bits of a memory address", limits=(16, 44))

    @property
    def bus(self) -> MemoryBus:
        return MemoryBus(
            data_bits=self.axi_width, address_bits=self.address_bits, max_burst=self.max_burst
        )
