"""Harris's corner response with k = 1/16, and the frame's strongest corners."""

import numpy as np

from rasterloom.kernel import correlate, kernel, largest, u8, where, window

ACROSS = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])
BOX = np.ones((3, 3), int)


@kernel
def harris(image: u8):
    gx, gy = correlate(image, ACROSS), correlate(image, ACROSS.T)
    xx, xy, yy = (correlate(product, BOX) >> 8 for product in (gx * gx, gx * gy, gy * gy))
    response = (xx * yy - xy * xy - ((xx + yy) ** 2 >> 4)) >> 8
    peaks = where(response == window(response, 3).max(), response, 0)
    return {"response": response, "corners": largest(peaks, 4)}
