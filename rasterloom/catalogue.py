"""The cores that Rasterloom has, and those that users write. Each is imported when first used."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rasterloom.gen.errors import InputError
from rasterloom.gen.options import suggestion

if TYPE_CHECKING:
    from rasterloom.entry import Entry

# Each module of `rasterloom.cores` that has an `ENTRY` or `ENTRIES`, and what those do.
_MODULES = {
    "stereo": {
        "stereo": "disparity from a rectified pair, by streaming semi-global matching",
    },
    "windows": {
        "window": "each pixel's whole window, for a datapath of your own",
        "sad": "the sum of absolute differences from a template, and the best position",
        "conv2d": "convolution with signed coefficients",
        "correntropy": (
            "the summed Gaussian of differences from a template, and the two best positions"
        ),
    },
    "vision": {
        "resize": "an image at any other size: nearest, linear or by area",
        "warp": "an image through any affine or perspective map",
        "histogram": "how many pixels have each value",
        "equalize": "contrast spread by the histogram of the frame before",
        "otsu": "a mask by the best threshold of the frame before, and this frame's threshold",
        "integral": "the sum of all pixels up to each row and column",
        "clahe": "contrast spread in each tile, within a limit",
        "canny": "thin edges, with hysteresis along chains of any length",
        "fast": "a list of FAST corners and their scores",
        "orb": "a list of corners on a pyramid, each with an angle and a 256-bit descriptor",
        "components": "a list of connected regions, with their boxes and areas, in one pass",
        "hough": "a list of the straight lines through a mask's pixels",
        "distance": "how far each pixel is from a zero",
        "background": "a running mean of a video, and a mask of what differs from it",
        "isp": "a picture from raw Bayer samples, with automatic white balance and gain",
    },
    "ad_census": {
        "ad-census": "disparity of offline quality, from kernels that work through off-chip memory",
        "census": "for ad-census: each pixel's census code and colour edges",
        "arms": "for ad-census: how far each pixel's colour reaches up and down",
        "cost": "for ad-census: the volume of matching costs",
        "hor-sum": "for ad-census: integral sums along rows",
        "hor-diff": "for ad-census: differences at the ends of horizontal arms",
        "ver-sum": "for ad-census: integral sums down columns",
        "ver-diff": "for ad-census: differences at the ends of vertical arms",
        "scale": "for ad-census: division by the size of each region",
        "aggregate": (
            "for ad-census: the mean cost in each region, with sums, differences and scaling fused"
        ),
        "turn": "for ad-census: each plane transposed",
        "scan": "for ad-census: scanline optimisation down or up",
        "scan-avg": "for ad-census: the mean of four scans, and the winning disparity",
    },
    "flow": {
        "flow": "optical flow, by least squares or by total variation",
    },
    "patch_match": {
        "patch-match": "tracks points between two frames, by patches compared at several angles",
    },
    "rectify": {
        "rectify": "an image undistorted and rectified by a calibration, or warped by a homography",
    },
    "view": {
        "view": "the image from between two cameras, given their images and disparities",
    },
    "radio": {
        "trellis": "a Viterbi decoder for a time-varying trellis or a convolutional code",
        "timing": "two antennas' delays and gains, by a simplex search against their pilots",
        "fft": "a streaming FFT or its inverse, a sample a cycle, in natural order",
        "pilot": "finds where frames start, by correlation with one or two pilots",
    },
}
SUMMARIES = {name: summary for cores in _MODULES.values() for name, summary in cores.items()}


@functools.cache
def _entries(module: str) -> dict[str, "Entry"]:
    names = vars(import_module(f"rasterloom.cores.{module}"))
    entries = names.get("ENTRIES") or [names["ENTRY"]]
    return {each.name: replace(each, summary=_MODULES[module][each.name]) for each in entries}


class _Catalogue(Mapping[str, "Entry"]):
    def __getitem__(self, name: str) -> "Entry":
        for module, cores in _MODULES.items():
            if name in cores:
                return _entries(module)[name]
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter(SUMMARIES)

    def __len__(self) -> int:
        return len(SUMMARIES)


CATALOGUE = _Catalogue()


def find(core: Any) -> "Entry":
    """The entry for a catalogue name, for `file.py:function`, or for a function itself."""
    from rasterloom.entry import Entry

    if isinstance(core, Entry):
        return core
    if callable(core):
        from rasterloom.cores.buffers import buffer_entry
        from rasterloom.cores.kernels import entry_of
        from rasterloom.cores.streams import stream_entry
        from rasterloom.gen.lang.buffer_kernel import BufferKernel
        from rasterloom.gen.lang.definition import Kernel
        from rasterloom.gen.lang.stream_kernel import StreamKernel

        kernel = core if isinstance(core, Kernel) else Kernel(core)
        if isinstance(kernel, BufferKernel):
            return buffer_entry(kernel)
        return stream_entry(kernel) if isinstance(kernel, StreamKernel) else entry_of(kernel)
    file, colon, function = str(core).rpartition(":")
    if colon or function.lower().endswith(".py"):
        from rasterloom.cores.loading import load

        return find(load(Path(file if colon else function), function if colon else ""))
    if function.lower() in SUMMARIES:
        return CATALOGUE[function.lower()]
    listed = f"use one of {', '.join(CATALOGUE)}, or FILE.py:FUNCTION"
    raise InputError(
        f"there is no core {core!r}; {suggestion(function.lower(), CATALOGUE, listed)}"
    )
