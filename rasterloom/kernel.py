"""The kernel language: write an image algorithm as a function. docs/kernels.md describes it."""

from collections.abc import Callable
from inspect import isfunction
from pathlib import Path
from typing import Any

from rasterloom import catalogue
from rasterloom.gen import lang
from rasterloom.gen.errors import InputError
from rasterloom.gen.ir import DatapathError
from rasterloom.gen.lang import *  # noqa: F403
from rasterloom.gen.lang.context import current
from rasterloom.gen.lang.elements import lift
from rasterloom.gen.tracebacks import public
from rasterloom.sim.formats.parameters import with_calibration_read, with_files_read
from rasterloom.video import VideoEntry

__all__ = ["core"]
__all__ += lang.__all__


def core(name: str, **parameters: Any) -> Callable[..., Any]:
    """A catalogue core as a function of images, for use inside a kernel.

    Its `parameters` are fixed. Size, part, clock and border come from the kernel.
    """
    entry = catalogue.find(name)
    if not isinstance(entry, VideoEntry):
        raise InputError(f"{entry.name} works on memory, not on a stream; run it as a core apart")

    def apply(*images: Any) -> Any:
        if not entry.inline:
            raise DatapathError(f"{entry.name} takes no images; use it outside the kernel")
        outer = current().as_dict()
        offered = {key: outer[key] for key in _INHERITED}
        if images:
            first = lift(images[0])
            offered |= zip(
                ("height", "width"), first.grid.largest if first.grid else (), strict=False
            )
            offered["color"] = "rgb" if first.shape == (3,) else "grey"
            offered["bits"] = max(8, *(each.range.width for each in first.values.flat))
        inherited = {key: offered[key] for key in offered.keys() & entry.parameters.options()}
        given = with_files_read(entry.parameters, parameters, Path())
        given = with_calibration_read(entry.parameters, given)
        return entry.inline(entry.parameters.resolve(inherited | given), images)

    return apply


_INHERITED = ("width", "height", "target", "clock", "border", "border_value", "fold")

globals().update({n: public(f, __name__) for n in __all__ if isfunction(f := globals()[n])})
