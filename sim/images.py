"""Reads and writes pictures."""

import io
import os
import warnings
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from rasterloom.gen.errors import InputError
from rasterloom.gen.parameters import LARGEST_SIDE

Array: TypeAlias = NDArray[Any]
ArrayOrFile: TypeAlias = Array | str | os.PathLike[str]

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")
_FORMATS = ("PNG", "JPEG", "PPM", "TIFF", "BMP", "WEBP")


def name_of(source: ArrayOrFile, role: str) -> str:
    """What to call `source` in a message."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else f"the {role} array"


def read_samples(source: ArrayOrFile, role: str) -> Array:
    """A picture's own values, shaped (height, width, 1) or, as RGB, (height, width, 3)."""
    name = name_of(source, role)
    samples = _load(Path(source)) if isinstance(source, str | os.PathLike) else np.asarray(source)
    if samples.ndim == 2:
        samples = samples[..., None]
    if samples.ndim != 3 or not 1 <= samples.shape[2] <= 4 or samples.dtype.kind not in "biuf":
        raise InputError(
            f"{name} is {samples.dtype} of shape {samples.shape}; "
            "give numbers shaped (height, width) or (height, width, 3)"
        )
    _check_size(name, samples.shape[1], samples.shape[0])
    return samples[..., : 3 if samples.shape[2] >= 3 else 1]  # without alpha


def read_image(source: ArrayOrFile, role: str, *, bits: int | None = None) -> NDArray[np.uint8]:
    """The top 8 of a picture's `bits` bits, by default of all that its type has."""
    name, samples = name_of(source, role), read_samples(source, role)
    if samples.dtype.kind not in "iu":
        raise InputError(f"{name} holds {samples.dtype} values; give 8-bit or 16-bit integers")
    least, most = int(samples.min()), int(samples.max())
    if samples.dtype.itemsize == 1:
        bits = 8
    elif bits is None:
        bits = 16 if samples.dtype.itemsize == 2 else 8
        if bits == 16 and 0 < most < 1 << 12:
            raise InputError(
                f"{name} has 16-bit pixels that reach only {most}; say how many bits are in use, "
                f"as in --input-bits {max(8, most.bit_length() + 1 & ~1)}"
            )
    if least < 0 or most >> bits:
        raise InputError(
            f"{name} holds values from {least} to {most}, which {bits} unsigned bits cannot; "
            "rescale it or set --input-bits"
        )
    return (samples >> bits - 8).astype(np.uint8)


def with_channels(image: NDArray[np.uint8], channels: int) -> Array:
    """`image` as grey (1 channel) or as RGB (3)."""
    if image.shape[2] > channels:
        return cv2.cvtColor(np.ascontiguousarray(image), cv2.COLOR_RGB2GRAY)[..., None]
    return np.broadcast_to(image, (*image.shape[:2], channels))


def size_of(image: Array) -> str:
    return f"{image.shape[1]}x{image.shape[0]}"


def encode_image(image: Array, suffix: str) -> bytes:
    """The bytes of a grey or RGB picture, or of an array, in the format that `suffix` names."""
    file = io.BytesIO()
    if suffix == ".npy":
        np.save(file, image)
    else:
        Image.fromarray(image).save(file, Image.registered_extensions()[suffix])
    return file.getvalue()


def _check_size(name: str, width: int, height: int) -> None:
    if max(width, height) > LARGEST_SIDE or not width * height:
        raise InputError(f"{name} is {width}x{height}; use 1 to {LARGEST_SIDE} pixels a side")


def _load(path: Path) -> Array:
    try:
        if not path.stat().st_size:
            raise InputError(f"{path} is empty; give an image")
        if path.suffix.lower() == ".npy":
            return np.lib.format.open_memmap(path, "r")
        return _decode(path)
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError(
            f"{path} is damaged or not an image; use PNG, JPEG, TIFF, PGM, PPM, BMP or .npy"
        ) from None
    except Image.DecompressionBombError:
        raise InputError(f"{path} is too large; use up to {LARGEST_SIDE} pixels a side") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:  # Pillow raises all of these.
        if cause := getattr(error, "strerror", None):
            raise InputError(f"cannot read {path}: {cause}") from None
        raise InputError(f"{path} is truncated or damaged ({error}); copy it again") from None


def _decode(path: Path) -> Array:
    """Pillow refuses oversized and truncated files, but only OpenCV keeps 16-bit colour."""
    with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
        _check_size(str(path), *image.size)
        image.load()
        if image.mode == "F":  # OpenCV would divide a PFM by its scale; Middlebury's must not be.
            return np.asarray(image)
    samples = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    if samples is None:
        raise UnidentifiedImageError
    return samples[..., ::-1] if samples.ndim == 3 else samples
