"""The parameters that every job core has."""

from collections.abc import Sequence
from dataclasses import replace
from math import gcd, lcm
from typing import ClassVar

from rasterloom.gen.errors import InputError
from rasterloom.gen.job.circuit import LoopNest
from rasterloom.gen.job.layout import Job
from rasterloom.gen.memory_port import NARROWEST_BUS, WIDEST_BUS, MemoryPortParameters
from rasterloom.gen.options import option
from rasterloom.gen.parameters import LARGEST_SIDE
from rasterloom.hdl.axi.settings import Setting

_SMALLEST_ELEMENT = 16


class JobParameters(MemoryPortParameters):
    """A core's class adds its own fields, and says what its `nests` are."""

    SIZES = ("height", "width", "disparities")
    # Whether jobs of several shapes make up one frame, so that sizes stay registers at all times.
    RESHAPES: ClassVar[bool] = False

    width: int = option(640, "largest frame width", limits=(1, LARGEST_SIDE), register=True)
    clock: float = 125.0

    disparities: int = option(64, "largest number of planes", limits=(1, 256), register=True)
    unroll: int = option(8, "values a cycle", limits=(1, 256))
    value_bits: int = option(
        32, "bits of a value in memory: 16, 32 or 64", limits=(16, 64), power_of_two=True
    )
    strip: int = option(  # type: ignore[assignment]
        None,
        "columns to which buffers are padded; unless given, a multiple of 64 and of --unroll",
        kind=int,
        limits=(2, 2 * LARGEST_SIDE),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.strip is None:
            # A pipeline needs some beats between one row of a strip and the next.
            step = lcm(self.unroll, WIDEST_BUS // _SMALLEST_ELEMENT)
            object.__setattr__(self, "strip", step * -(-min(8 * self.unroll, 128) // step))
        nests = self.nests()
        widest = max(each.element.storage for nest in nests for each in nest.buffers)
        if self.axi_width is None:
            wanted = self.unroll * max(max(nest.bits_a_value) for nest in nests)
            fitting = gcd(self.strip * _SMALLEST_ELEMENT, WIDEST_BUS)
            bits = min(1 << (wanted - 1).bit_length(), fitting)
            object.__setattr__(self, "axi_width", max(bits, widest, NARROWEST_BUS))
        if self.axi_width < widest:
            raise InputError(f"--axi-width {self.axi_width} splits a value; use {widest} or more")
        if self.strip % (step := lcm(self.unroll, self.axi_width // _SMALLEST_ELEMENT)):
            raise InputError(
                f"--strip {self.strip} is no whole number of beats at --unroll {self.unroll} and "
                f"--axi-width {self.axi_width}; use a multiple of {step}"
            )

        needed = max(
            sum(Job(nest, self.largest).layout(each).bytes for each in nest.buffers)
            for nest in nests
        )
        if needed > 1 << self.address_bits:
            raise InputError(
                f"--address-bits {self.address_bits} cannot reach the {needed:,} bytes of the "
                f"largest job; use {(needed - 1).bit_length()} or more"
            )

    def nests(self) -> Sequence[LoopNest]:
        raise NotImplementedError

    @property
    def largest(self) -> tuple[int, int, int]:
        """The planes, rows and columns of a frame's volume."""
        return self.disparities, self.height, self.width

    def settings(self, least_size: tuple[int, int] = (1, 1)) -> tuple[Setting, ...]:
        side = max(self.height, self.width)
        largest = {"height": side, "width": side, "disparities": self.disparities}
        return tuple(
            replace(each, values=range(1, largest[each.name] + 1))
            if self.RESHAPES and each.name in largest
            else each
            for each in super().settings(least_size)
        )
