import numpy as np
import pytest
from amaranth.lib import data

from rasterloom.hdl.chain import Chain, output_of
from rasterloom.hdl.datapath.pipeline import NO_SETTINGS
from rasterloom.hdl.video import video
from rasterloom.hdl.window import Columns, Rows
from tests.circuits import stream_through

PIXEL = video(data.StructLayout({"value": 8, "beside": 8}))
PADDING = {
    "replicate": {"mode": "edge"},
    "mirror": {"mode": "reflect"},
    "constant": {"constant_values": 9},
    "valid": {},
}


def window(rows, columns, border):
    down = Rows(PIXEL, {"value": rows}, max_width=9, border=border, constant=9)
    across = Columns(output_of(down), {"value": columns}, border=border, constant=9)
    return Chain({"down": down, "across": across}, settings=NO_SETTINGS)


def beats_of(pixels):
    height, width = len(pixels), len(pixels[0])
    return [
        {
            "pixel": pixels[y][x],
            "edges": {
                "left": x == 0,
                "right": x == width - 1,
                "top": y == 0,
                "bottom": y == height - 1,
            },
        }
        for y, x in np.ndindex(height, width)
    ]


def windows_of(image, rows, columns, border):
    padded = np.pad(image, 4, **PADDING[border])
    ys, xs = (
        [at for at in range(size) if border != "valid" or 0 <= at + taps[0] <= at + taps[-1] < size]
        for size, taps in zip(image.shape, (rows, columns), strict=True)
    )

    def pixel(y, x):
        block = [[padded[4 + y + dy, 4 + x + dx] for dy in rows] for dx in columns]
        return {"value": block, "beside": image[y, x]}

    return beats_of([[pixel(y, x) for x in xs] for y in ys])


def check(size, rows, columns, border, *, frames, **pace):
    images = np.random.default_rng(1).integers(10, 256, (frames, *size))
    pixels = [
        [[{"value": v, "beside": v} for v in row] for row in each.tolist()] for each in images
    ]
    sent = [beat for each in pixels for beat in beats_of(each)]
    got = stream_through(window(rows, columns, border), sent, **pace)
    assert got == [beat for each in images for beat in windows_of(each, rows, columns, border)]


@pytest.mark.parametrize("border", PADDING)
@pytest.mark.parametrize(
    ("rows", "columns"),
    [(range(-1, 2), range(-2, 3)), (range(-2, 1), range(2)), (range(3), (-4, 0, 2)), ([0], [0])],
)
@pytest.mark.parametrize("pace", [{}, {"idle": 0.8}, {"idle": 0.3, "stall": 0.6}])
def test_windows_equal_numpy_padding(rows, columns, border, pace):
    check((5, 9), rows, columns, border, frames=3, **pace)


@pytest.mark.parametrize("border", PADDING)
def test_a_frame_as_small_as_the_window(border):
    check((5, 5), range(-2, 3), range(-2, 3), border, frames=2)


@pytest.mark.parametrize("border", ["replicate", "constant"])
@pytest.mark.parametrize("idle", [0, 0.7])
def test_frames_smaller_than_the_window(border, idle):
    check((1, 3), range(-3, 4), range(-4, 5), border, frames=6, idle=idle)


def test_last_line_is_flushed_without_a_following_frame():
    check((4, 7), range(-3, 4), range(-1, 2), "replicate", frames=1)


def test_a_constant_that_the_pixel_cannot_hold_is_refused():
    with pytest.raises(ValueError, match="constant 256 is outside 'value'"):
        Columns(PIXEL, {"value": [-1, 0]}, border="constant", constant=256)
