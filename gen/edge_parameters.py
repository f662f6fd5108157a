"""The parameters that say how frames pass a core's ports."""

from typing import Any

from rasterloom.gen.options import names_in, option
from rasterloom.gen.parameters import ImageParameters, Parameters

WIDEST_BUS = 1024  # AXI's limit
NARROWEST_BUS = 32


def width_option(**rules: Any) -> Any:
    help = "bits of the memory port; unless given, enough for --unroll"
    limits = NARROWEST_BUS, WIDEST_BUS
    return option(None, help, kind=int, limits=limits, power_of_two=True, **rules)


def burst_option(**rules: Any) -> int:
    help = "beats in the longest burst; AXI3 allows 16"
    return option(64, help, limits=(2, 256), power_of_two=True, **rules)


def address_option(default: int, **rules: Any) -> int:
    return option(default, "bits of a memory address", limits=(16, 44), **rules)


class EdgeParameters(Parameters):
    """Those of every core between streams of frames. They never change its results."""

    framing: str = option(
        "video",
        "plain has no tuser: frames are counted, and tlast ends each",
        choices=("video", "plain"),
        added=True,
    )
    bus_width: int | None = option(
        None,
        "bits of each stream, which then has the bytes of an array, and tkeep",
        kind=int,
        limits=(8, WIDEST_BUS),
        power_of_two=True,
        added=True,
    )
    side_by_side: bool = option(False, "all inputs come as one wide image", added=True)
    omit: str = option(
        "",
        "channels to leave out of the outputs, such as present",
        gather=lambda given: ",".join(sorted({*names_in(given)})),
        added=True,
    )
    io: str = option(
        "stream",
        "memory has frame buffers, start and done in place of streams",
        choices=("stream", "memory"),
        added=True,
    )
    axi_width: int | None = width_option(added=True)
    max_burst: int = burst_option(added=True)
    address_bits: int = address_option(32, added=True)


EDGE_FLAGS = ("framing", "bus_width", "side_by_side", "omit", "io")


class VideoParameters(EdgeParameters, ImageParameters):
    """Those of a core between streams of images."""


def edge_value(p: Parameters, name: str) -> Any:
    """One of the `EdgeParameters`, or its default if a kernel's argument has taken its name."""
    own = p.options().get(name)
    return getattr(p, name) if own and own.added else EdgeParameters.options()[name].default
