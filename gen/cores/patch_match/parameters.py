"""The parameters of `patch-match`."""

import re

from rasterloom.gen.edge_parameters import EdgeParameters
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import option
from rasterloom.gen.parameters import LARGEST_SIDE

MOST_ANGLES, MOST_PATCHES, PATCH_SIDES = 72, 4096, (3, 16)
MOST_DIFFERENCES = 1 << 16  # a cycle. Generating takes time and memory in proportion.
WEIGHT_FRACTION = 4
_ANYWHERE = 2 * LARGEST_SIDE - 1
_DEGREES = re.compile(r"[-+]?([0-9]{1,3}\.?[0-9]*|\.[0-9]+)")


class PatchParameters(EdgeParameters):
    """A frame has a line for each patch, and a line has a beat for each of the patch's rows."""

    SIDES = ("patches", "patch")
    SIZES = ("patches",)

    top: str = "patch_match"
    clock: float = 140.0

    patch: int = option(10, "pixels along a patch's side", limits=PATCH_SIDES)
    patches: int = option(
        1000, "largest number of patches a frame", limits=(1, MOST_PATCHES), register=True
    )
    bits: int = option(8, "bits a pixel", limits=(1, 16))
    angles: str = option("8", "a count over 180 degrees, or a list of degrees with commas")
    mask: str = option(
        "circle",
        "the pixels that count; in a square, those that rotate off the patch count zero",
        choices=("circle", "square"),
        aliases={"circular": "circle"},
    )
    report: str = option(
        "best", "each patch's best match, or every pair's score", choices=("best", "pairs")
    )
    unroll: int = option(1, "pairs a cycle", limits=(1, 64))
    fold: int = option(1, "cycles that share out a pair's angles", limits=(1, MOST_ANGLES))
    radius: int = option(
        _ANYWHERE, "pixels that a patch may have moved", limits=(0, _ANYWHERE), register=True
    )
    weight: float = option(
        0.0,
        f"score added for each pixel moved, to the nearest 1/{1 << WEIGHT_FRACTION}",
        limits=(0, 4095),
        register=True,
        fraction=WEIGHT_FRACTION,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "angles", _canonical(self.angles))
        steps = 1 << WEIGHT_FRACTION
        if self.weight and not round(self.weight * steps):
            raise InputError(f"--weight {self.weight:g} rounds to 0; use {1 / steps:g} or more")
        object.__setattr__(self, "weight", round(self.weight * steps) / steps)
        if self.fold > len(self.degrees):
            raise InputError(
                f"--fold {self.fold} is more than the {len(self.degrees)} angles; use no more"
            )

    def require_buildable(self) -> None:
        """The limit on the circuit's size, which does not bind the model."""
        lane = self.patch**2 * -(-len(self.degrees) // self.fold)
        if lane * self.unroll > MOST_DIFFERENCES:
            raise InputError(
                f"--unroll {self.unroll} compares {lane * self.unroll:,} pixels a cycle at this "
                f"--patch and these --angles, and {MOST_DIFFERENCES:,} is the most; "
                f"use --unroll {MOST_DIFFERENCES // lane} or less, or raise --fold"
            )

    @property
    def degrees(self) -> tuple[float, ...]:
        """Counter-clockwise as displayed, from the first patch to the second."""
        if "," in self.angles:
            return tuple(map(float, self.angles.rstrip(",").split(",")))
        return tuple(180 * step / int(self.angles) for step in range(int(self.angles)))


def _canonical(text: str) -> str:
    """The angles as typed, or as a list prints, checked and in one form."""
    text = text.replace("\N{MINUS SIGN}", "-").replace("\N{DEGREE SIGN}", "").strip()
    if re.fullmatch(r"[0-9]{1,9}", text):
        if not 1 <= int(text) <= MOST_ANGLES:
            raise InputError(
                f"--angles {text} is a count; use 1 to {MOST_ANGLES}, or for that angle alone "
                f"write `{text},`"
            )
        return str(int(text))
    if re.fullmatch(r"[0-9]+\.0*", text):
        raise InputError(
            f"--angles {text} may be a count or an angle; write {text.split('.')[0]} or `{text},`"
        )
    words = re.split(r"[\s,;]+", text.strip("[]() ,;"))
    if not all(_DEGREES.fullmatch(word) and abs(float(word)) <= 360 for word in words):
        raise InputError(
            f"--angles {text!r} is neither a count nor degrees from -360 to 360; "
            "give one such as 8 or -30,0,30"
        )
    if len(words) > MOST_ANGLES:
        raise InputError(f"--angles lists {len(words)} angles; use up to {MOST_ANGLES}")
    listed = (f"{float(word) + 0:.9f}".rstrip("0").rstrip(".") for word in words)
    return ",".join(listed) + "," * (len(words) == 1)
