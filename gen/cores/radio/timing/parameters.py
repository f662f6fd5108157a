"""The parameters of `timing`, and the tables that make its error surface."""

from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rasterloom.gen.cores.radio.parameters import LineParameters, pilots_of, pilots_option
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import option

FULL_SCALE = 2047  # of a pilot's table. Coarser ones roughen the surface when there is noise.
_WEIGHT_BITS = 16
_LONGEST = 512
_MOST_ALIKE = 0.9


class TimingParameters(LineParameters):
    """A frame is the samples in which the pilots lie."""

    SIDES: ClassVar[tuple[str, str]] = ("lines", "length")

    top: str = "timing"

    pilots: Any = pilots_option(f"the two antennas', of up to {_LONGEST}; by default the example's")
    grid: int = option(
        64, "delays to choose from, for each; a power of two", limits=(8, 64), power_of_two=True
    )
    step: float = option(1 / 32, "samples from one delay to the next", limits=(1 / 1024, 4))
    evaluations: int = option(70, "points of the surface in each search", limits=(2, 255))
    bits: int = option(18, "bits of I, and of Q", limits=(8, 18))
    unroll: int = option(8, "complex multipliers that correlate", limits=(1, 32))

    def __post_init__(self) -> None:
        super().__post_init__()
        if (count := len(pilots_of(self.pilots))) != 2 or self.length > _LONGEST:
            raise InputError(
                f"--pilots has {count} of {self.length} samples; give two of up to {_LONGEST}"
            )
        _surface(self.pilots, tuple(self.delays))  # It refuses pilots that are too alike.

    @property
    def length(self) -> int:
        return int(pilots_of(self.pilots).shape[1])

    @property
    def words(self) -> int:
        """The cycles that a correlation takes."""
        return -(-self.length // self.unroll)

    @property
    def delays(self) -> Any:
        """In samples."""
        return (np.arange(self.grid) - self.grid // 2) * self.step

    @property
    def surface(self) -> "Surface":
        return _surface(self.pilots, tuple(self.delays))


class Surface(NamedTuple):
    """The tables, in complex integers.

    Attributes:
        pilots: indexed [pilot][delay][sample], and multiplied by `scale`.
        weights: for each pair of delays, the inverse of their Gram matrix, times 2 ** `fraction`.
    """

    pilots: Any
    scale: float
    weights: Any
    fraction: int


@lru_cache(maxsize=4)
def _surface(held: Any, delays: tuple[float, ...]) -> Surface:
    given = pilots_of(held)
    times = np.arange(given.shape[1])
    late = np.stack([given @ np.sinc(times - times[:, None] - each) for each in delays], axis=1)
    scale = FULL_SCALE / abs(late.view(float)).max()
    # Whole delays make ties, which the last bits of a float must not decide.
    pilots = np.round(np.round(late * scale, 6))

    first, second = (abs(pilots) ** 2).sum(axis=-1)
    cross = pilots[0].conj() @ pilots[1].T
    product = np.outer(first, second)
    if (abs(cross) ** 2 >= _MOST_ALIKE**2 * product).any():
        raise InputError(
            "at some delays the pilots cannot be told apart; use pilots that differ more, "
            "or a smaller --step"
        )
    own = np.broadcast_arrays(second[None], first[:, None])
    inverse = np.array([[own[0], -cross], [-cross.conj(), own[1]]]) / (product - abs(cross) ** 2)
    fraction = _WEIGHT_BITS - int(np.ceil(np.log2(abs(inverse).max()).round(9)))
    return Surface(pilots, scale, np.round(np.round(inverse * 2.0**fraction, 6)), fraction)
