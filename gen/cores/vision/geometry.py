"""`resize` and `warp`."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from rasterloom.gen import vision
from rasterloom.gen.cores.vision import VisionParameters, bits_option, unroll_option
from rasterloom.gen.errors import InputError
from rasterloom.gen.lang import Pixels
from rasterloom.gen.memory_port import OptionalPortParameters
from rasterloom.gen.options import flag, option
from rasterloom.gen.parameters import LARGEST_SIDE, color_option

_OUTPUT = ("output_height", "output_width")
_SPELLINGS = {"bilinear": "linear", "nearest-neighbour": "nearest", "nearest-neighbor": "nearest"}


def two_numbers(text: str, name: str, like: str) -> tuple[int, int]:
    """The height and the width that a flag gives as WIDTHxHEIGHT."""
    if not (found := re.fullmatch(r"\s*(\d{1,9})\s*[x*,\u00d7 ]\s*(\d{1,9})[\s,]*", text.lower())):
        raise InputError(f"{flag(name)} {text!r} is not WIDTHxHEIGHT; write it as in {like}")
    return int(found[2]), int(found[1])


def _side(default: int, name: str) -> int:
    return option(default, f"largest {name} of the result", limits=(1, LARGEST_SIDE), register=True)


class _SizedParameters(VisionParameters):
    """`size` is a way to give both sides at once."""

    SIZES: ClassVar[tuple[str, ...]] = ("height", "width", *_OUTPUT)

    size: str | None = option(None, "the result's WIDTHxHEIGHT", kind=str)
    output_width: int = _side(1280, "width")
    output_height: int = _side(720, "height")
    unroll: int = unroll_option()
    bits: int = bits_option()
    color: str = color_option("grey", "channels of the image")

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", None)
        super().__post_init__()
        object.__setattr__(self, "size", f"{self.output_width}x{self.output_height}")

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        values = super().checked(given)
        if size := values.pop("size", None):
            sides = two_numbers(size, "size", "1280x720")
            if not 1 <= min(sides) <= max(sides) <= LARGEST_SIDE:
                raise InputError(f"--size {size} is out of range; use sides of 1 to {LARGEST_SIDE}")
            for name, side in zip(_OUTPUT, sides, strict=True):
                if values.setdefault(name, side) != side:
                    raise InputError(f"--size {size} and {flag(name)} disagree; give one of them")
        return values


class ResizeParameters(_SizedParameters):
    top: str = "resize"
    interpolation: str = option(
        "linear",
        "area is the mean of all that a pixel covers",
        choices=("nearest", "linear", "area"),
        aliases=_SPELLINGS,
    )

    def outputs(self, image: Pixels, registers: Mapping[str, Any]) -> Mapping[str, Pixels]:
        how: Any = self.interpolation
        return {"image": vision.resize(image, (*(registers[each] for each in _OUTPUT),), how)}


def _coefficients(default: Any, help: str, most: float) -> Any:
    """A register of 31 bits."""
    fraction = 30 - round(np.log2(most))
    limits = -most, most - 2.0**-fraction
    return option(default, help, kind=tuple, limits=limits, fraction=fraction, register=True)


class WarpParameters(OptionalPortParameters, _SizedParameters):
    """The registers hold the map from the result back to the image."""

    top: str = "warp"
    clock: float = 125.0
    matrix: Any = option(
        None,
        "2x3 or 3x3, from the image's (x, y, 1) to the result's, as OpenCV takes it: .npy or .csv",
        kind=tuple,
        real=True,
    )
    perspective: bool = option(False, "build the dividers; set if --matrix needs them")
    interpolation: str = option(
        "linear", "between pixels", choices=("nearest", "linear"), aliases=_SPELLINGS
    )
    border: str = option(
        "constant", "what lies beyond the frame", choices=("constant", "replicate")
    )
    border_value: int = option(0, "the value of a constant border", limits=(0, 65535))
    linear: Any = _coefficients(((1.0, 0.0), (0.0, 1.0)), "the inverse's upper left 2x2", 32)
    shift: Any = _coefficients((0.0, 0.0), "the first two of its last column", 1 << 16)
    tilt: Any = _coefficients((0.0, 0.0), "the first two of its last row", 0.25)
    weight: Any = _coefficients((1.0,), "its last number", 2)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.border_value >> self.bits:
            raise InputError(
                f"--border-value {self.border_value} has over {self.bits} bits; lower it"
            )
        if not self.perspective and (any(self.tilt) or self.weight != (1,)):
            raise InputError("this map is not affine; give --perspective")

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        values = super().checked(given)
        if (matrix := values.pop("matrix", None)) is None:
            return values
        registers = _inverse(np.array(matrix, float))
        try:
            registers = super().checked(registers)
        except InputError:
            raise InputError(
                "--matrix shrinks over 32 times, moves 65,536 pixels or tilts too far; check it"
            ) from None
        is_affine = not any(registers["tilt"]) and registers["weight"] == (1,)
        return ({} if is_affine else {"perspective": True}) | values | registers

    @classmethod
    def adapted(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        sides = dict(zip(_OUTPUT, (values["height"], values["width"]), strict=True))
        return super().adapted(values) | sides

    def forms(self) -> dict[str, Any]:
        unused = () if self.perspective else ("tilt", "weight")
        return {name: each for name, each in super().forms().items() if name not in unused}

    def outputs(self, image: Pixels, registers: Mapping[str, Any]) -> Mapping[str, Pixels]:
        rows = [[*a, b] for a, b in zip(registers["linear"], registers["shift"], strict=True)]
        rows += [[*registers["tilt"], *registers["weight"]]] if self.perspective else []
        warp = vision.warp_perspective if self.perspective else vision.warp_affine
        how = {
            "interpolation": self.interpolation,
            "border": self.border,
            "value": self.border_value,
        }
        size = [registers[each] for each in _OUTPUT]
        return {"image": warp(image, rows, size, inverse=True, **how)}


def _inverse(matrix: Any) -> dict[str, Any]:
    """Scaled so that its last row gives about 1 in a usual frame."""
    if matrix.size not in (6, 9) or (
        matrix.ndim == 2 and matrix.shape[1] not in (1, 3, matrix.size)
    ):
        raise InputError(f"--matrix has shape {matrix.shape}; give 2x3 or 3x3")
    square = np.vstack([matrix.reshape(-1, 3), (0, 0, 1)])[:3]
    if np.linalg.matrix_rank(square) < 3:
        raise InputError("--matrix squeezes the image into a line, and has no inverse; check it")
    inverse = np.linalg.inv(square)
    if not square[2, :2].any():
        inverse[2, :2] = 0
    last = inverse[2] * (1024, 1024, 1)
    inverse /= last[np.abs(last).argmax()]
    return {
        "linear": inverse[:2, :2],
        "shift": inverse[:2, 2],
        "tilt": inverse[2, :2],
        "weight": inverse[2, 2:],
    }
