"""How long a result takes, in terms that hold for any frame width."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Latency:
    """The longest wait from a beat's arrival to its result, when nothing stalls."""

    rows: int = 0
    pixels: int = 0
    cycles: int = 0

    def __add__(self, other: Latency) -> Latency:
        return Latency(
            rows=self.rows + other.rows,
            pixels=self.pixels + other.pixels,
            cycles=self.cycles + other.cycles,
        )

    def in_cycles(self, *, width: int, cycles_per_pixel: int) -> int:
        return (self.rows * width + self.pixels) * cycles_per_pixel + self.cycles
