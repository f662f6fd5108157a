"""Parameters that the radio cores share: frames of one line, and pilots."""

from collections.abc import Sequence
from functools import cache
from typing import Any, ClassVar

import numpy as np
import scipy  # which loads its large `signal` only when that is used

from rasterloom.gen.edge_parameters import EdgeParameters
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import option

LONGEST_PILOT = 2048
EXAMPLE_SYMBOLS, SAMPLES_A_SYMBOL = 128, 2
_ROLL_OFF, _PULSE_SYMBOLS = 0.5, 8


class LineParameters(EdgeParameters):
    """A frame is one line: `tuser` marks its first beat, and `tlast` its last."""

    lines: ClassVar[int] = 1
    SIZES: ClassVar[tuple[str, ...]] = ()


def _canonical(given: Any) -> Any:
    """Nested tuples, indexed [pilot][sample][I or Q]."""
    try:
        values = np.asarray(given, complex)
    except (ValueError, TypeError):
        raise InputError("--pilots are not rows of numbers; give pilots of equal length") from None
    if values.ndim > 1 and values.shape[-1] == 2 and not values.imag.any():
        values = values.real @ [1, 1j]
    values = np.atleast_2d(values.squeeze())
    if values.ndim > 2 or len(values) > 2 or not 4 <= values.shape[1] <= LONGEST_PILOT:
        raise InputError(
            f"--pilots have shape {values.shape}; give one or two rows of 4 to {LONGEST_PILOT} "
            "samples"
        )
    if not (np.isfinite(values).all() and values.any(axis=1).all()):
        raise InputError("--pilots has one that is all zeros, or not finite; check it")
    return tuple(tuple((z.real, z.imag) for z in row) for row in values.tolist())


def pilots_option(help: str) -> Any:
    return option(None, help, kind=tuple, samples=True, gather=_canonical)


def pilots_of(held: Sequence[Any] | None) -> Any:
    """A complex row for each pilot that the option holds, or else the example's."""
    return example_pilots() if held is None else np.array(held) @ [1, 1j]


def pulse(times: Any) -> Any:
    """The example's pulse, a root raised cosine of unit energy, at `times` in samples."""
    t = np.asarray(times) / SAMPLES_A_SYMBOL
    # The spectrum is a flat top and two quarters of a cosine, each of which gives a sinc.
    shape = (1 - _ROLL_OFF) * np.sinc((1 - _ROLL_OFF) * t)
    for side in (0.25, -0.25):
        shape += _ROLL_OFF * np.sinc(_ROLL_OFF * t + side) * np.cos(np.pi * (t + side))
    return shape * (abs(t) <= _PULSE_SYMBOLS) / np.sqrt(SAMPLES_A_SYMBOL)


def example_symbols() -> Any:
    """Two rows of QPSK, from the first bits of SciPy's maximum length sequence of order 10."""
    bits = scipy.signal.max_len_seq(10, length=4 * EXAMPLE_SYMBOLS)[0].reshape(2, -1, 2)
    return (1 - 2.0 * bits) @ [1, 1j] / np.sqrt(2)


@cache
def example_pilots() -> Any:
    times = np.arange(EXAMPLE_SYMBOLS * SAMPLES_A_SYMBOL)
    return example_symbols() @ pulse(times - times[::SAMPLES_A_SYMBOL, None])
