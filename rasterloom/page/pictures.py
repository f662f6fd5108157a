"""A run's arrays as pictures that a page can hold."""

import base64
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from rasterloom.sim.formats.images import Array, encode_image
from rasterloom.sim.formats.matrices import stretched

_LARGEST_SIDE = 1280
_MOST_PLANES = 4  # that are each shown
_MOST_POINTS = 4096
_LEAST_SIDE = 4  # Anything thinner is a signal, or a few numbers.


class Picture(NamedTuple):
    """It is an `image`, as a data URL, or a `curve` of points in the unit square, or `numbers`."""

    name: str
    shape: tuple[int, ...]
    least: float
    most: float
    note: str = ""
    image: str = ""
    curve: tuple[tuple[float, float], ...] = ()
    numbers: tuple[float, ...] = ()


def pictures(name: str, array: Any) -> Iterator[Picture]:
    """One, or else one for each field or each of a few planes. Nothing if it holds no numbers."""
    array = np.asarray(array)
    if array.dtype.names:
        for each in array.dtype.names:
            yield from pictures(f"{name}.{each}", array[each])
    elif _is_image(array) and array.ndim == 3 and array.shape[2] in (2, _MOST_PLANES):
        for plane in range(array.shape[2]):
            yield _picture(f"{name}[..., {plane}]", array[..., plane])
    elif array.size and array.dtype.kind in "biufcO":
        yield _picture(name, array)


def _is_image(array: Array) -> bool:
    return array.ndim >= 2 and min(array.shape[:2]) >= _LEAST_SIDE


def _picture(name: str, array: Array) -> Picture:
    notes = ["magnitude"] * np.iscomplexobj(array)
    values = (np.abs(array) if notes else array).astype(float)
    finite = np.isfinite(values)
    least, most = (float(end(values[finite])) if finite.any() else 0.0 for end in (np.min, np.max))
    values = np.where(finite, values, least)
    while values.ndim > 2 and not _is_image(values):
        values, notes = values[0], [*notes, "the first"]
    shown: dict[str, Any]
    if _is_image(values):
        if values.shape[2:] not in ((), (1,), (3,)):
            notes.append("the mean of each pixel's values")
        is_photograph = array.dtype == np.uint8 and values.shape[2:] == (3,)
        image = Image.fromarray(values.astype(np.uint8) if is_photograph else stretched(values))
        image.thumbnail((_LARGEST_SIDE, _LARGEST_SIDE))
        png = base64.b64encode(encode_image(np.asarray(image), ".png")).decode()
        shown = {"image": f"data:image/png;base64,{png}"}
    elif values.size <= _LEAST_SIDE**2:
        shown = {"numbers": tuple(values.ravel().tolist())}
    else:
        low = min(least, 0)
        heights = (values.ravel()[:_MOST_POINTS] - low) / (most - low or 1)
        notes += [f"the first {_MOST_POINTS:,}"] * (values.size > _MOST_POINTS)
        places = np.linspace(0, 1, len(heights))
        shown = {"curve": tuple(zip(places.tolist(), heights.tolist(), strict=True))}
    return Picture(name, array.shape, least, most, ", ".join(notes), **shown)
