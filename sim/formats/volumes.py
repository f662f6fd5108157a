"""Cost volumes and other arrays of [plane][row][column], as files."""

from collections.abc import Mapping

import numpy as np

from rasterloom.gen.errors import InputError
from rasterloom.sim.formats.images import Array, ArrayOrFile, array_of, name_of, saved


def read_volume(source: ArrayOrFile, role: str, *, bits: int) -> Array:
    """Whole numbers that fit `bits` bits. An array of rows and columns is one plane."""
    name, array = name_of(source, role), array_of(source, role)
    if array.ndim not in (2, 3) or not array.size or array.dtype.kind not in "biu":
        raise InputError(
            f"{name} is {array.dtype} of shape {array.shape}; "
            "give integers shaped (planes, height, width) or (height, width)"
        )
    least, most = int(array.min()), int(array.max())
    if least < 0 or most >> bits:
        raise InputError(
            f"{name} holds values from {least} to {most}; give {role} from 0 to {(1 << bits) - 1}"
        )
    return array.astype(np.min_scalar_type((1 << bits) - 1)).reshape(-1, *array.shape[-2:])


def encode_volumes(volumes: Mapping[str, Array]) -> bytes:
    """The bytes of an `.npz` file."""
    return saved(np.savez, **volumes)
