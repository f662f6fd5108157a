"""`histogram`, `equalize`, `otsu`, `integral` and `clahe`."""

from collections.abc import Mapping
from typing import Any

from rasterloom.gen import vision
from rasterloom.gen.cores.vision import VisionParameters, bits_option, unroll_option
from rasterloom.gen.cores.vision.geometry import two_numbers
from rasterloom.gen.errors import InputError
from rasterloom.gen.lang import Pixels, previous_frame
from rasterloom.gen.options import option
from rasterloom.gen.parameters import LARGEST_SIDE, readable_option

_MOST_TILES = 16  # along a side


class _ReadableParameters(VisionParameters):
    readable: bool = readable_option(default=True)

    @classmethod
    def adapted(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        return super().adapted(values) | {"readable": values["control"] != "none"}


class HistogramParameters(_ReadableParameters):
    top: str = "histogram"
    unroll: int = unroll_option()
    bits: int = bits_option()
    bins: int = option(256, "equal bins, if there are so many values", limits=(2, LARGEST_SIDE))

    @property
    def cells(self) -> int:
        return min(self.bins, 1 << self.bits)

    def outputs(self, image: Pixels, registers: Mapping[str, Any]) -> Mapping[str, Pixels]:
        return {"counts": vision.calc_hist(image, self.cells)}


class EqualizeParameters(VisionParameters):
    top: str = "equalize"
    clock: float = 135.0
    unroll: int = unroll_option()

    def outputs(self, image: Pixels, registers: Mapping[str, Any]) -> Mapping[str, Pixels]:
        return {"image": vision.equalize_hist(image)}


class OtsuParameters(_ReadableParameters):
    top: str = "otsu"
    clock: float = 130.0
    unroll: int = unroll_option()

    def outputs(self, image: Pixels, registers: Mapping[str, Any]) -> Mapping[str, Pixels]:
        level = vision.otsu(image)
        mask = vision.threshold(image, previous_frame(level, initial=127))
        return {"mask": mask, "threshold": level}


class IntegralParameters(VisionParameters):
    top: str = "integral"
    unroll: int = unroll_option()
    bits: int = bits_option()

    def outputs(self, image: Pixels, registers: Mapping[str, Any]) -> Mapping[str, Pixels]:
        return {"sum": vision.integral(image)}


class ClaheParameters(VisionParameters):
    top: str = "clahe"
    clock: float = 135.0
    unroll: int = unroll_option()
    grid: str = option("8x8", "tiles: COLUMNSxROWS")
    clip: float = option(
        40.0,
        "the most that a level counts for, in means of its tile's levels; 0 is no limit",
        limits=(0, 256),
        fraction=16,
        register=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        rows, columns = self.tiles
        if not 1 <= min(rows, columns) <= max(rows, columns) <= _MOST_TILES:
            raise InputError(
                f"--grid {self.grid} is out of range; use 1x1 to {_MOST_TILES}x{_MOST_TILES}"
            )
        object.__setattr__(self, "grid", f"{columns}x{rows}")

    @property
    def tiles(self) -> tuple[int, int]:
        square = self.grid.strip().isdigit()
        return two_numbers(f"{self.grid}x{self.grid}" if square else self.grid, "grid", "8x8")

    def outputs(self, image: Pixels, registers: Mapping[str, Any]) -> Mapping[str, Pixels]:
        return {"image": vision.clahe(image, registers["clip"], self.tiles)}
