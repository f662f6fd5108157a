"""The kernel language: what users call. `rasterloom.kernel` adds the catalogue's cores to it."""

from rasterloom.gen.ir.source import LIBRARIES
from rasterloom.gen.lang import dispatch, reductions  # noqa: F401  They give `Pixels` operators.
from rasterloom.gen.lang.accumulation import accumulate, histogram
from rasterloom.gen.lang.axes import NamedAxis, along, axis, unstack
from rasterloom.gen.lang.buffer_kernel import BufferKernel  # noqa: F401  `kernel` chooses it.
from rasterloom.gen.lang.buffers import Buffer
from rasterloom.gen.lang.definition import Kernel as kernel  # noqa: N813
from rasterloom.gen.lang.earlier import previous_frame
from rasterloom.gen.lang.elements import record, stack
from rasterloom.gen.lang.iteration import iterate
from rasterloom.gen.lang.levels import coarse_to_fine
from rasterloom.gen.lang.library import (
    arctan2,
    bounds,
    concatenate,
    divide,
    dot,
    fixed,
    hypot,
    matmul,
    maximum,
    median,
    minimum,
    normalise,
    packbits,
    popcount,
    require,
    roll,
    saturate,
    sort,
    sqrt,
    table,
    type_of,
    where,
    wrap,
)
from rasterloom.gen.lang.lists import emit
from rasterloom.gen.lang.memories import Memory
from rasterloom.gen.lang.offsets import inside, offset
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.probes import probe
from rasterloom.gen.lang.recurrence import cumsum, recur
from rasterloom.gen.lang.resizing import crop, flip, pad, resize
from rasterloom.gen.lang.sampling import canvas, sample
from rasterloom.gen.lang.spatial import (
    convolve,
    coordinates,
    correlate,
    downsample,
    frame_size,
    frame_sum,
    largest,
    smallest,
    upsample,
    window,
)
from rasterloom.gen.lang.stages import separately
from rasterloom.gen.lang.stream_kernel import StreamKernel  # noqa: F401  `kernel` chooses it.
from rasterloom.gen.lang.streams import Stream, decimate, delay, history
from rasterloom.gen.lang.types import Fixed, Int, Type, UInt, i8, i16, u8, u16
from rasterloom.gen.lang.warping import scatter, warp

__all__ = [
    "Buffer",
    "Fixed",
    "Int",
    "Memory",
    "NamedAxis",
    "Pixels",
    "Stream",
    "Type",
    "UInt",
    "accumulate",
    "along",
    "arctan2",
    "axis",
    "bounds",
    "canvas",
    "coarse_to_fine",
    "concatenate",
    "convolve",
    "coordinates",
    "correlate",
    "crop",
    "cumsum",
    "decimate",
    "delay",
    "divide",
    "dot",
    "downsample",
    "emit",
    "fixed",
    "flip",
    "frame_size",
    "frame_sum",
    "histogram",
    "history",
    "hypot",
    "i8",
    "i16",
    "inside",
    "iterate",
    "kernel",
    "largest",
    "matmul",
    "maximum",
    "median",
    "minimum",
    "normalise",
    "offset",
    "packbits",
    "pad",
    "popcount",
    "previous_frame",
    "probe",
    "record",
    "recur",
    "require",
    "resize",
    "roll",
    "sample",
    "saturate",
    "scatter",
    "separately",
    "smallest",
    "sort",
    "sqrt",
    "stack",
    "table",
    "type_of",
    "u8",
    "u16",
    "unstack",
    "upsample",
    "warp",
    "where",
    "window",
    "wrap",
]

# Mistakes are reported at the user's line, not at ours or at that of NumPy's operators.
LIBRARIES |= {__name__, "numpy.lib", "numpy._core", "contextlib", "dataclasses"}
