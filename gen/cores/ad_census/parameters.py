"""The parameters of the AD-census kernels, in groups, and the widths that follow from them."""

from rasterloom.gen.ir import Range
from rasterloom.gen.job.parameters import JobParameters
from rasterloom.gen.options import option
from rasterloom.hdl.memory import Format

COST_FRACTION = 7
COST = Range(0, (2 << COST_FRACTION) - 1)  # the sum of two terms, each below 1
LARGEST_PENALTY = 6
PATH = Range(0, COST.hi + (LARGEST_PENALTY << COST_FRACTION))
PATHS = 4

PIXEL = Format(32, 24)
CODE = Format(64, 64)
EDGES = Format(16, 4)
WINNER = Format(16, 8)

ACROSS = "the operands are turned, so their columns run across the scene"


class VolumeParameters(JobParameters):
    def value(self, bounds: Range) -> Format:
        """A value in memory. Only sums can be cut short, and they are modular."""
        return Format(self.value_bits, min(bounds.width, self.value_bits))


class RegionParameters(VolumeParameters):
    longest_arm: int = option(34, "pixels that an arm can reach", limits=(1, 63))

    @property
    def arms(self) -> Format:
        """A byte for each of two opposite arms."""
        return Format(16, 8 + self.longest_arm.bit_length())

    @property
    def size(self) -> Range:
        """The pixels in a region."""
        return Range(0, (2 * self.longest_arm + 1) ** 2)

    @property
    def total(self) -> Range:
        """Holds any region's sum of costs. Integral sums may overflow it, since that cancels."""
        return Range.of_bits((self.size.hi * COST.hi).bit_length())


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
