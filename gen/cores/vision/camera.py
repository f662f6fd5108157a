"""`background` and `isp`."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from rasterloom.gen import vision
from rasterloom.gen.cores.vision import VisionParameters, bits_option, unroll_option
from rasterloom.gen.errors import InputError
from rasterloom.gen.lang import Pixels
from rasterloom.gen.memory_port import OptionalPortParameters
from rasterloom.gen.options import option
from rasterloom.gen.parameters import Form, color_option
from rasterloom.gen.vision.camera import GAIN


def _share(default: float, help: str, fraction: int = 8) -> float:
    return option(default, help, limits=(0, 1), fraction=fraction, register=True)


class BackgroundParameters(OptionalPortParameters, VisionParameters):
    top: str = "background"
    unroll: int = unroll_option()
    color: str = color_option("grey", "channels of the image")
    bits: int = bits_option(most=8)
    alpha: float = _share(1 / 32, "how far the mean moves towards each frame", 12)
    threshold: int = option(
        25, "a pixel farther from it is in the mask", limits=(0, 255), register=True
    )

    def outputs(self, image: Pixels, registers: Mapping[str, Any]) -> Mapping[str, Pixels]:
        mask, mean = vision.background(image, registers["alpha"], registers["threshold"])
        return {"mask": mask, "background": mean}


class IspParameters(VisionParameters):
    INPUT: ClassVar[str] = "raw"

    top: str = "isp"
    clock: float = 140.0
    unroll: int = unroll_option()
    bits: int = bits_option(8, 14)
    pattern: str = option(
        "rggb",
        "the first two samples of the first two rows",
        choices=("rggb", "bggr", "grbg", "gbrg"),
    )
    format: str = option(
        "rgb",
        "of the result",
        choices=("rgb", "yuv422"),
        aliases={"yuyv": "yuv422", "yuv": "yuv422"},
    )
    black_level: int = option(0, "a sample with no light", limits=(0, 16383), register=True)
    bad_pixel: float = _share(
        0.125, "a sample this share of full scale beyond its neighbours is mended"
    )
    white_balance: int = option(
        1, "1 makes the means of the colours equal; 0 uses --gains", limits=(0, 1), register=True
    )
    gains: Any = option(
        (1.0, 1.0, 1.0),
        "of red, green and blue, in the first frame and without --white-balance",
        kind=tuple,
        limits=(0, 31),
        fraction=GAIN.fraction,
        register=True,
    )
    brightness: float = _share(
        0.18, "the share of white to which gain brings the mean; 0 is no gain", 12
    )
    speed: float = _share(0.25, "how far the gains move in each frame")
    matrix: Any = option(
        ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)),
        "corrects linear red, green and blue",
        kind=tuple,
        limits=(-8, 8 - 2**-10),
        fraction=10,
        register=True,
    )
    gamma: float = option(0.0, "of the curve; 0 is sRGB's", limits=(0, 10))
    curve_bits: int = option(12, "of the light that indexes the curve", limits=(6, 12))
    curve: Any = option(
        None,
        "the level for each step of light, in place of --gamma's",
        kind=tuple,
        limits=(0, 255),
        register=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.curve is not None and np.size(self.curve) != 1 << self.curve_bits:
            raise InputError(
                f"--curve has {np.size(self.curve):,} levels; give {1 << self.curve_bits:,}, or "
                "another --curve-bits"
            )

    def forms(self) -> dict[str, Form]:
        return super().forms() | {"curve": Form(range(256), 0, (1 << self.curve_bits,))}

    def held(self, name: str) -> Any:
        if name == "curve" and self.curve is None:
            return vision.gamma_curve(self.gamma, self.curve_bits)
        return super().held(name)

    def outputs(self, image: Pixels, registers: Mapping[str, Any]) -> Mapping[str, Pixels]:
        names = "black_level bad_pixel white_balance gains brightness speed matrix curve"
        rgb = vision.isp(image, self.pattern, **{each: registers[each] for each in names.split()})
        return {"image": rgb if self.format == "rgb" else vision.rgb_to_yuv422(rgb)}
