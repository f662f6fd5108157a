"""What Rasterloom must know of a board. Each file in known/ lists some, as `BOARDS`."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from rasterloom.boards import known
from rasterloom.boards.dram import Sdram


@dataclass(frozen=True, kw_only=True)
class Board:
    """Its `platform`, of amaranth-boards, has a default clock and a resource `uart`.

    Attributes:
        target: the part that cores are pipelined for.
        device: nextpnr's arguments for the part that is on it.
        clock_mhz: the core's clock, unless the user gives one.
        most_baud: the fastest that its USB bridge, one of FTDI's, can go.
        resources: pins beyond the platform's. A `camera`, beside its `hdmi`, allows live video.
        held_high: pins that no design may leave to the part's own pull-down. Outputs are driven
            with 1, and those of direction `oe` are left to the pull-up in their attributes.
        sdram: the memory on its resource `sdram`, if cores may use one.
        other_revision: what to try if loading fails.
    """

    name: str
    platform: Callable[[], Any]
    target: str
    device: tuple[str, ...]
    clock_mhz: float
    most_baud: int = 12_000_000
    resources: tuple[Any, ...] = ()
    held_high: tuple[Any, ...] = ()
    sdram: Sdram | None = None
    other_revision: str | None = None

    @property
    def cameras(self) -> int:
        return sum(each.name == "camera" for each in self.resources)

    def nearest_baud(self, baud: int) -> int:
        """The bridge divides its fastest rate by 1, by 1.5, or by 2 or more in steps of 1/8."""
        divisors = (1, 1.5, max(round(8 * self.most_baud / baud) / 8, 2))
        return min((round(self.most_baud / each) for each in divisors), key=lambda n: abs(n - baud))


def boards() -> dict[str, Board]:
    files = (
        import_module(f"{known.__name__}.{m.name}") for m in pkgutil.iter_modules(known.__path__)
    )
    return {board.name: board for file in files for board in file.BOARDS}
