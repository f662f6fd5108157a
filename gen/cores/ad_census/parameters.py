"""The parameters of the AD-census kernels, in groups, and the widths that follow from them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from math import gcd, lcm
from typing import ClassVar

from rasterloom.gen.cores.ad_census.volumes import Kernel, VolumeNest, image, volume
from rasterloom.gen.edge_parameters import NARROWEST_BUS, WIDEST_BUS
from rasterloom.gen.errors import InputError
from rasterloom.gen.job.layout import Layout
from rasterloom.gen.lang import Buffer, Type, UInt, u8
from rasterloom.gen.memory_port import (
    MemoryPortParameters,
    require_addressable,
)
from rasterloom.gen.options import option
from rasterloom.gen.parameters import LARGEST_SIDE
from rasterloom.hdl.axi.settings import Setting

COST_FRACTION = 7
LARGEST_PENALTY = 6
COST = UInt(COST_FRACTION + 1)  # the sum of two terms, each below 1
PATH = UInt((COST.range.hi + (LARGEST_PENALTY << COST_FRACTION)).bit_length())
PATH_SUM = UInt(PATH.bits + 2)  # of four

_SMALLEST_ELEMENT = 16
PIXELS = image(u8[3], 32)
CODES = image(UInt(32)[2], 64)
EDGES = volume(UInt(4), 16)

ACROSS = "the operands are turned, so their columns run across the scene"


class VolumeParameters(MemoryPortParameters):
    """A core's class adds its own fields, and says what its `kernels` are."""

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
        kernels = self.kernels()
        buffers = [(*each.operands, *each.results) for each in kernels]
        widest = max(each.element.storage for own in buffers for each in own)
        if self.axi_width is None:
            wanted = self.unroll * max(each.bits_a_value for each in kernels)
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

        padding = 1, self.strip, self.strip
        needed = max(
            sum(Layout(e.shape(*self.largest), e.element.storage, padding).bytes for e in own)
            for own in buffers
        )
        require_addressable(needed, self.address_bits)

    def kernels(self) -> Sequence[Kernel]:
        raise NotImplementedError

    def nests(self) -> Sequence[VolumeNest]:
        return _nests(self)

    def volume(self, element: Type) -> Buffer:
        """Only sums can be cut short in memory, and they are modular."""
        return volume(UInt(min(element.bits, self.value_bits)), self.value_bits)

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


@lru_cache(maxsize=8)
def _nests(p: VolumeParameters) -> Sequence[VolumeNest]:
    return [VolumeNest(each, p) for each in p.kernels()]


class RegionParameters(VolumeParameters):
    longest_arm: int = option(34, "pixels that an arm can reach", limits=(1, 63))

    @property
    def arms(self) -> Type:
        """A byte for each of two opposite arms."""
        return UInt(8 + self.longest_arm.bit_length())

    @property
    def size(self) -> Type:
        """The pixels in a region."""
        return UInt(self._most_pixels.bit_length())

    @property
    def total(self) -> Type:
        """Holds any region's sum of costs. Integral sums may overflow it, since that cancels."""
        return UInt((self._most_pixels * COST.range.hi).bit_length())

    @property
    def _most_pixels(self) -> int:
        return (2 * self.longest_arm + 1) ** 2


def _length(default: int, help: str) -> int:
    return option(default, help, limits=(0, 63), register=True)


def _threshold(default: int, help: str) -> int:
    return option(default, help, limits=(0, 255), register=True)


class ArmParameters(RegionParameters):
    short_arm: int = _length(17, "length up to which a horizontal arm is lenient")
    short_vertical_arm: int = _length(2, "the same for a vertical arm")
    vertical_arm: int = _length(10, "pixels that a vertical arm can reach, within --longest-arm")
    arm_threshold: int = _threshold(19, "a channel that differs by more ends an arm")
    far_threshold: int = _threshold(5, "the same beyond the short length")


class CensusParameters(VolumeParameters):
    edge_threshold: int = _threshold(14, "a channel that differs by more makes a colour edge")


class CostParameters(VolumeParameters):
    lambda_ad: float = option(10.0, "colour difference that costs 1 - 1/e", limits=(0.1, 255))
    lambda_census: float = option(30.0, "census distance that costs 1 - 1/e", limits=(0.1, 255))


def _penalty(default: float, help: str) -> float:
    return option(default, help, limits=(0, LARGEST_PENALTY), register=True, fraction=COST_FRACTION)


class ScanParameters(VolumeParameters):
    p1: float = _penalty(0.3, "penalty for a step of one disparity along a path")
    p2: float = _penalty(1.0, "penalty for a larger step")
