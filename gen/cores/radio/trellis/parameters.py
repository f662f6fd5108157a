"""The parameters of `trellis`."""

import re
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from rasterloom.gen.cores.radio.parameters import LineParameters
from rasterloom.gen.cores.radio.trellis import graph
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import option

MOST_PASSES = 1 << 16
_MOST_POLYNOMIALS = 8
_COLUMNS = {
    "stage": "step|section",
    "from": "source|state|from.?state",
    "to": "target|next|(to|next).?state",
    "input": "bits?|label",
    "i": "re|real",
    "q": "im|imag|imaginary",
}


class TrellisParameters(LineParameters):
    """A frame has a beat for each pass."""

    SIDES: ClassVar[tuple[str, str]] = ("lines", "passes")
    SIZES = ("passes",)

    top: str = "trellis"
    clock: float = 90.0

    branches: Any = option(
        None,
        f"a table of {', '.join(_COLUMNS)}; by default the example",
        kind=tuple,
        real=True,
        columns=_COLUMNS,
    )
    polynomials: str | None = option(
        None, "in its place, a convolutional code's, in octal with commas", kind=str
    )
    passes: int = option(
        800, "largest number of passes a frame", limits=(1, MOST_PASSES), register=True
    )
    bits: int = option(6, "bits of a soft value", limits=(3, 8))
    terminated: bool = option(False, "frames end in state 0, and not in the likeliest")
    unroll: int = option(32, "add-compare-select units", limits=(1, graph.MOST_STATES))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.polynomials is not None:
            if self.branches is not None:
                raise InputError("--branches and --polynomials both give a trellis; use one")
            object.__setattr__(self, "polynomials", _canonical(self.polynomials))
        elif self.branches is not None and np.shape(self.branches)[1:] != (len(_COLUMNS),):
            raise InputError(f"--branches needs rows of {', '.join(_COLUMNS)}")
        stages = self.trellis.stages
        if self.terminated and not self.trellis.reached(0, len(stages))[0, 0]:
            raise InputError("no pass leads from state 0 to state 0; leave --terminated out")

    @property
    def trellis(self) -> graph.Trellis:
        return _trellis(self.branches, self.polynomials)

    @property
    def level(self) -> int:
        """The soft value of the largest part of a symbol. That leaves as much again for noise."""
        return 1 << self.bits - 2


@lru_cache(maxsize=4)
def _trellis(branches: Any, polynomials: str | None) -> graph.Trellis:
    if polynomials:
        branches = graph.convolutional([int(each, 8) for each in polynomials.split(",")])
    return graph.Trellis.of(branches or graph.example())


def _canonical(text: str) -> str:
    words = [word.removeprefix("0o") for word in re.split(r"[\s,;]+", text.strip("[]() ,;"))]
    if not all(re.fullmatch(r"0{0,3}[1-7][0-7]{0,2}", word) for word in words):
        raise InputError(
            f"--polynomials {text!r} are not octal numbers from 1 to 777; give ones such as 171,133"
        )
    if not 2 <= len(words) <= _MOST_POLYNOMIALS or max(int(word, 8) for word in words) < 2:
        raise InputError(
            f"--polynomials {text!r} are no code; give 2 to {_MOST_POLYNOMIALS}, not all of them 1"
        )
    return ",".join(word.lstrip("0") for word in words)
