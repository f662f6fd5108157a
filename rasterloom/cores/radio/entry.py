"""What the radio cores' entries share."""

from typing import Any

import numpy as np

from rasterloom.gen.ir import Range
from rasterloom.gen.options import Options, option
from rasterloom.sim.beats import Frame
from rasterloom.sim.formats.recordings import checked_format


class SampleOptions(Options):
    sample_format: str | None = option(
        None, "of a raw file, as in cf32, ci16, ci8, cu8, rf32 or ci16_be", kind=str
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sample_format is not None:
            checked = checked_format(self.sample_format, "--sample-format")
            object.__setattr__(self, "sample_format", checked)


def noisy(signal: Any, rng: np.random.Generator, *, sigma: float, bits: int) -> Frame:
    """As a converter of so many `bits` would give it. A complex one gets an axis for I and Q."""
    parts = np.stack([signal.real, signal.imag], axis=-1) if np.iscomplexobj(signal) else signal
    rounded = np.rint(rng.normal(parts, sigma)).astype(np.int64)
    return rounded.clip(*Range.of_bits(bits, signed=True))
