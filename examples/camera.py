"""From raw Bayer samples to corners, with no host: white balance, 720p, local contrast, FAST."""

from rasterloom import vision
from rasterloom.kernel import UInt, kernel, u8


@kernel(clock=135)
def camera(
    raw: UInt(10),
    black_level: UInt(10) = 64,
    threshold: u8 = 30,
    rows: int = 720,
    columns: int = 1280,
    tiles: int = 8,
):
    colour = vision.isp(raw, "rggb", black_level=black_level)
    grey = vision.resize(vision.rgb_to_gray(colour), (rows, columns))
    even = vision.clahe(grey, clip=3, grid=(tiles, tiles))
    return {"colour": colour, "corners": vision.fast(even, threshold)}
