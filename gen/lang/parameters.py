"""The parameters that every core written as a kernel has."""

from rasterloom.gen.edge_parameters import VideoParameters
from rasterloom.gen.errors import InputError
from rasterloom.gen.ir.frames import BORDERS, Border
from rasterloom.gen.memory_port import OptionalPortParameters
from rasterloom.gen.options import Options, lanes_of_axes, option
from rasterloom.gen.parameters import ImageParameters, color_option, readable_option

MOST_PIXELS, MOST_LANES = 64, 4096  # a cycle: along x, and along any other axis
MOST_FOLD = 256


class KernelParameters(VideoParameters):
    clock: float = 150.0

    unroll: int | str = option(
        1,
        f"pixels a cycle, up to {MOST_PIXELS}, or lanes along named axes, as in d=16,x=2",
        limits=(1, MOST_LANES),
        by_axis=True,
    )
    fold: int = option(1, "cycles over which each window's sum is spread", limits=(1, MOST_FOLD))
    border: Border = option(
        "replicate",
        "what windows see beyond the frame; valid leaves out the pixels whose window would",
        choices=BORDERS,
        aliases={"nearest": "replicate", "edge": "replicate", "reflect101": "mirror"},
    )
    border_value: int = option(0, "the value of a constant border", limits=(-65535, 65535))
    bits: int = option(8, "bits a channel, of inputs whose type is not fixed", limits=(1, 16))
    color: str = color_option("grey", "channels of those inputs")

    @classmethod
    def inside(cls, outer: ImageParameters) -> "KernelParameters":
        """Those of a core's that every kernel has."""
        if isinstance(outer, KernelParameters):
            return outer
        return cls(
            **{name: getattr(outer, name) for name in cls.options().keys() & outer.options()}
        )


class OwnParameters(OptionalPortParameters, KernelParameters):
    """Those of a user's kernel, before its own arguments."""

    clock: float = KernelParameters.clock
    readable: bool = readable_option()


def lanes_by_axis(unroll: int | str, chosen: str) -> dict[str, int]:
    """`lanes_of_axes`, within a kernel's limit on the pixels of a beat."""
    lanes = lanes_of_axes(unroll, chosen)
    if lanes.get("x", 1) > MOST_PIXELS:
        raise InputError(
            f"--unroll {unroll} is out of range; use 1 to {MOST_PIXELS} pixels a cycle"
        )
    return lanes


class NativeOptions(Options):
    threads: int | None = option(
        None,
        "for native code; unless given, one for each core",
        kind=int,
        limits=(1, 256),
        added=True,
    )
