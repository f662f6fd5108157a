"""A median filter, 3x3 unless `--size` says otherwise."""

import numpy as np

from rasterloom.kernel import kernel, u8, window


@kernel
def median(image: u8, size: int = 3) -> u8:
    return np.median(window(image, size)).round()
