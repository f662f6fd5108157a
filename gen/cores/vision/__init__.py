"""The cores of the vision library. Each is a few flags, and a call of its function."""

from collections.abc import Mapping
from typing import Any, ClassVar

from rasterloom.gen.edge_parameters import VideoParameters
from rasterloom.gen.lang import Pixels, Type, u8
from rasterloom.gen.lang.design import Design
from rasterloom.gen.options import option


def unroll_option() -> int:
    return option(1, "pixels a cycle", limits=(1, 16), power_of_two=True)


def bits_option(least: int = 1, most: int = 16) -> int:
    return option(8, "bits a channel", limits=(least, most))


def limit_option(default: int = 4096) -> int:
    return option(default, "the most items in a frame's list", limits=(1, 1 << 20))


class VisionParameters(VideoParameters):
    INPUT: ClassVar[str] = "image"

    clock: float = 150.0

    @property
    def pixel(self) -> Type | None:
        """The input's type; None if that follows from `bits` and `color`."""
        return None if "bits" in self.options() else u8

    def outputs(self, image: Pixels, registers: Mapping[str, Any]) -> Mapping[str, Pixels]:
        raise NotImplementedError


def design(p: VisionParameters) -> Design:
    return Design(p, {p.INPUT: p.pixel}, lambda given: p.outputs(given[p.INPUT], given))
