"""`canny`, `fast`, `orb`, `components`, `hough` and `distance`."""

from collections.abc import Mapping
from typing import Any, ClassVar

from rasterloom.gen import vision
from rasterloom.gen.cores.vision import VisionParameters, limit_option, unroll_option
from rasterloom.gen.lang import Pixels, u8, where
from rasterloom.gen.memory_port import OptionalPortParameters
from rasterloom.gen.options import option

_STEEPEST = 2040  # that |gx| + |gy| can be, as far as its range shows


class CannyParameters(OptionalPortParameters, VisionParameters):
    top: str = "canny"
    clock: float = 125.0
    unroll: int = unroll_option()
    low: int = option(
        50, "a gradient above this carries an edge on", limits=(0, _STEEPEST), register=True
    )
    high: int = option(
        150, "a gradient above this starts one", limits=(0, _STEEPEST), register=True
    )
    hysteresis: bool = option(True, "without it, weak crests are 128, and no frame is stored")

    def outputs(self, image: Pixels, registers: Mapping[str, Any]) -> Mapping[str, Pixels]:
        low, high = registers["low"], registers["high"]
        if self.hysteresis:
            return {"edges": vision.canny(image, low, high)}
        weak, strong = vision.canny_candidates(image, low, high)
        return {"edges": where(strong, 255, where(weak, 128, 0)).astype(u8)}


def _contrast_option(default: int) -> int:
    help = "how much brighter or darker than a corner its arc must be"
    return option(default, help, limits=(0, 255), register=True)


class FastParameters(VisionParameters):
    top: str = "fast"
    unroll: int = unroll_option()
    threshold: int = _contrast_option(10)
    limit: int = limit_option(1 << 16)

    def outputs(self, image: Pixels, registers: Mapping[str, Any]) -> Mapping[str, Pixels]:
        return {"corners": vision.fast(image, registers["threshold"], limit=self.limit)}


class OrbParameters(OptionalPortParameters, VisionParameters):
    top: str = "orb"
    clock: float = 110.0
    features: int = option(500, "about how many to find", limits=(1, 1 << 16), register=True)
    threshold: int = _contrast_option(20)
    levels: int = option(4, "of the pyramid", limits=(1, 8))
    scale: float = option(1.3, "from one level to the next", limits=(1.1, 2))
    limit: int = limit_option(2000)

    def outputs(self, image: Pixels, registers: Mapping[str, Any]) -> Mapping[str, Pixels]:
        how: dict[str, Any] = {"levels": self.levels, "scale": self.scale, "limit": self.limit}
        return {"features": vision.orb(image, registers["features"], registers["threshold"], **how)}


class ComponentsParameters(VisionParameters):
    INPUT: ClassVar[str] = "mask"

    top: str = "components"
    clock: float = 130.0
    limit: int = limit_option(1 << 16)

    def outputs(self, image: Pixels, registers: Mapping[str, Any]) -> Mapping[str, Pixels]:
        return {"regions": vision.connected_components(image, limit=self.limit)}


class HoughParameters(VisionParameters):
    INPUT: ClassVar[str] = "edges"

    top: str = "hough"
    clock: float = 110.0
    threshold: int = option(
        100, "a line has more pixels than this", limits=(0, 65535), register=True
    )
    rho: float = option(1.0, "the step in distance, in pixels", limits=(0.25, 64))
    angles: int = option(180, "steps in half a turn", limits=(2, 720))
    limit: int = limit_option()

    def outputs(self, image: Pixels, registers: Mapping[str, Any]) -> Mapping[str, Pixels]:
        how: dict[str, Any] = {"rho": self.rho, "angles": self.angles, "limit": self.limit}
        return {"lines": vision.hough_lines(image, registers["threshold"], **how)}


class DistanceParameters(OptionalPortParameters, VisionParameters):
    INPUT: ClassVar[str] = "mask"

    top: str = "distance"
    clock: float = 110.0
    metric: str = option(
        "l2", "c counts a diagonal step as 1, and l1 as 2", choices=("l1", "l2", "c")
    )
    limit: int = option(255, "the greatest distance, in pixels", limits=(1, 16383))

    def outputs(self, image: Pixels, registers: Mapping[str, Any]) -> Mapping[str, Pixels]:
        metric: Any = self.metric
        return {"distance": vision.distance_transform(image, metric, limit=self.limit)}
