"""What the library's functions ask of their arguments."""

from collections.abc import Collection

from rasterloom.gen.lang import Pixels, bounds, require, type_of


def require_one_of(known: Collection[str], given: str, what: str) -> None:
    require(given in known, f"the {what} {given!r} is unknown; use one of {', '.join(known)}")


def require_grey(image: Pixels) -> None:
    require(not image.shape, "this takes one channel; use rgb_to_gray(), or index the image")


def require_levels(image: Pixels, bits: int | None = None) -> None:
    """One channel of whole numbers from 0, with at most so many `bits`."""
    require_grey(image)
    (lo, hi), most = bounds(image), (1 << (bits or type_of(image).bits)) - 1
    fits = lo >= 0 and hi <= most and not type_of(image).fraction
    require(fits, f"this takes whole numbers in 0..{most}, not {lo}..{hi}; use convert_to() first")
