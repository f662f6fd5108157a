"""Radiona's ULX3S."""

from collections.abc import Sequence
from typing import Any

from amaranth.build import Attrs, Clock, Pins, PinsN, Resource, Subsignal
from amaranth_boards.ulx3s import ULX3S_45F_Platform, ULX3S_85F_Platform

from rasterloom.boards import ov7670
from rasterloom.boards.board import Board
from rasterloom.boards.dram import Sdram

_GPIO = ("gpio", 0)


def _camera(number: int, pairs: Sequence[int]) -> Resource:
    """On eight `pairs` of a header. The first one's GP must reach the clock network directly."""
    pins = [f"{pair}{side}" for pair in pairs for side in "+-"]

    def on(at: int, way: str, count: int = 1, kind: Any = Pins) -> Any:
        return kind(" ".join(pins[at : at + count]), dir=way, conn=_GPIO)

    return Resource(
        "camera",
        number,
        Subsignal("pclk", on(0, "i"), Clock(ov7670.CLOCK_MHZ * 1e6)),
        Subsignal("xclk", on(1, "o")),
        Subsignal("vsync", on(2, "i")),
        Subsignal("href", on(3, "i")),
        Subsignal("scl", on(4, "o")),
        Subsignal("sda", on(5, "o"), Attrs(PULLMODE="UP")),
        Subsignal("data", on(6, "i", 8)),
        Subsignal("reset", on(14, "o", kind=PinsN)),
        Subsignal("pwdn", on(15, "o")),
        Attrs(IO_TYPE="LVCMOS33"),
    )


CAMERAS = _camera(0, range(8)), _camera(1, range(20, 28))

# The ESP32's stock firmware loads a bitstream of its own if its GPIO0 is low for a few seconds.
# Up to PCB v3.0 that is L2. From v3.1 it is F1, and L2 is an ordinary GPIO. On the older boards F1
# is the ESP32's enable, which the jumper J3 can ground, so it is only pulled up.
_ESP32_PIN = Attrs(IO_TYPE="LVCMOS33", DRIVE="4", PULLMODE="UP")
WIFI_GPIO0 = (
    Resource("wifi_gpio0", 0, Pins("L2", dir="o"), _ESP32_PIN),
    Resource("wifi_gpio0", 1, Pins("F1", dir="oe"), _ESP32_PIN),
)

BOARDS = [
    Board(
        name=f"ulx3s-{size}f",
        platform=platform,
        target=f"ecp5-{size}f-6",
        device=(f"--{size}k", "--speed", "6", "--package", "CABGA381"),
        clock_mhz=90,
        most_baud=3_000_000,
        resources=CAMERAS,
        sdram=Sdram(chip="MT48LC16M16"),
        held_high=WIFI_GPIO0,
    )
    for size, platform in ((85, ULX3S_85F_Platform), (45, ULX3S_45F_Platform))
]
