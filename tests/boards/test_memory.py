"""The ULX3S's own top levels with its SDRAM, from their pins, with the host's code unchanged."""

import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from matplotlib import colormaps
from skimage.data import stereo_motorcycle

import rasterloom
from rasterloom.boards.linked import Linked
from rasterloom.boards.screen import level
from rasterloom.boards.top import board_top
from rasterloom.gen.export.manifest import manifest_text
from rasterloom.gen.ir import Range, variable
from rasterloom.kernel import Buffer, axis, i16, kernel
from rasterloom.verbs.build import BuildOptions, harness_for
from rasterloom.verbs.request import request
from tests.boards.ulx3s import BAUD, ULX3S, filming, monitor, powered
from tests.datapaths import evaluate

EXAMPLES = Path(__file__).parents[2] / "examples"
RIG = EXAMPLES.parent / "benchmarks" / "rigs" / "vga.yml"
GEMM = f"{EXAMPLES}/gemm.py:gemm"
LEFT, RIGHT, _ = stereo_motorcycle()
SMALL_FLOW = {"derivative": "1,0,-1", "crosswise": "1", "weighting": 1, "window": 3}


def core_of(name, **given):
    entry, chosen = request(name, None, {"target": ULX3S.target, "clock": ULX3S.clock_mhz, **given})
    return entry, entry.core(entry.parameters.resolve(chosen))


def linked(folder, name, macros={}, **given):  # noqa: B006
    entry, core = core_of(name, **given)
    harness = partial(Linked, baud=BAUD, capacity=ULX3S.sdram.capacity)
    return powered(folder, board_top(ULX3S, core, entry.verilog, harness), **macros)


def on(port):
    return {"backend": "board", "port": port, "baud": 12_000_000}


@pytest.mark.parametrize(
    "given",
    [
        pytest.param(SMALL_FLOW, marks=pytest.mark.full, id="small"),
        pytest.param({}, marks=pytest.mark.long, id="as built"),
    ],
)
def test_flow_keeps_its_earlier_frames_in_the_sdram(tmp_path, given):
    frames = [LEFT[200:216, 300 + n : 337 + n, 1] for n in range(7)]
    with linked(tmp_path, "flow", history="memory", **given) as port:
        ran = rasterloom.run("flow", *frames, history="memory", **given, **on(port))
    assert ran.matches_model
    assert np.median(ran.arrays["flow"][..., 0]) == pytest.approx(-1, abs=0.3)


@pytest.mark.full
def test_a_board_is_a_card_for_a_users_kernel(tmp_path):
    rng = np.random.default_rng(1)
    a, b = rng.integers(-(1 << 15), 1 << 15, (19, 23)), rng.integers(-(1 << 15), 1 << 15, (23, 13))
    with linked(tmp_path, GEMM, unroll=4, i=4000, k=32, j=4000) as port:
        run = partial(rasterloom.run, GEMM, unroll=4, **on(port))
        ran = run(a, b)
        with pytest.raises(rasterloom.InputError, match=r"k of 46, .* takes up to 32"):
            run(np.hstack([a, a]), np.vstack([b, b]))
        with pytest.raises(rasterloom.InputError, match=r"needs 7\d,\d+,\d+ .* has 33,554,432"):
            run(np.ones((3000, 2), int), np.ones((2, 3000), int))
    assert ran.matches_model
    np.testing.assert_array_equal(ran.arrays["result"], a @ b)


@kernel
def summed(a: Buffer[i16, "i", "j"], b: Buffer[i16, "i", "j"]) -> Buffer[i16, "i", "j"]:
    i, j = axis("i"), axis("j")
    return a[i, j] + b[i, j] >> 1


@pytest.mark.long
@pytest.mark.parametrize("burst", [2, 16, 64])
def test_estimate_knows_how_long_the_sdram_takes(tmp_path, burst):
    given = {"unroll": 4, "axi_width": 64, "max_burst": burst, "i": 24, "j": 256}
    a = np.arange(24 * 256).reshape(24, 256)
    with linked(tmp_path, summed, {"JOBS": 1}, **given) as port:
        assert rasterloom.run(summed, a, a, **given, **on(port)).matches_model
    estimated = rasterloom.estimate(summed, board="ulx3s-85f", **given)
    seconds = int((tmp_path / "jobs.txt").read_text()) / 1e12
    assert estimated.seconds_per_frame == pytest.approx(seconds, rel=0.08)
    assert estimated.limited_by in ("memory", "bursts")


@pytest.mark.long
def test_ad_census_runs_on_the_board(tmp_path):
    pair = [each[::4, ::4][30:94, 40:136] for each in (LEFT, RIGHT)]
    given = {"unroll": 2, "strip": 16}
    with linked(tmp_path, "ad-census", width=128, height=96, disparities=16, **given) as port:
        ran = rasterloom.run("ad-census", *pair, disparities=16, **given, **on(port))
    assert ran.matches_model
    assert ran.figures["bytes_to_card"] > 0
    assert np.ptp(ran.arrays["disparity"]) > 5


def test_frames_that_exceed_the_boards_memory_are_refused_with_both_sizes(cli):
    size = "--width", 4096, "--height", 4096
    done = cli("build", "flow", "--history", "memory", *size, "--board", "ulx3s-85f")
    assert (
        done.status,
        "67,108,864 bytes of memory, and ulx3s-85f has 33,554,432" in done.err,
    ) == (2, True)


@pytest.mark.parametrize(
    ("step", "given"),
    [
        pytest.param(8, {"disparities": 8, "unroll": 2}, marks=pytest.mark.full, id="80x60"),
        pytest.param(1, {"disparities": 64, "calibration": RIG}, marks=pytest.mark.long, id="VGA"),
    ],
)
def test_two_cameras_out_of_phase_reach_the_monitor_and_the_link(tmp_path, step, given):
    """The right one is 0.7 frames late, so its first frame belongs with the left one's second."""
    size = {"height": 480 // step, "width": 640 // step, "color": "grey"}
    entry, core = core_of("stereo", **size, **given)
    options = BuildOptions(input="camera", output="dvi", colormap="turbo")
    harness = partial(harness_for(entry, core.parameters, ULX3S, options, 2), baud=BAUD)
    (manifest := tmp_path / "manifest.json").write_text(manifest_text(core))
    left, right = (each[:480, :640, 1].astype(int) for each in (LEFT, RIGHT))
    pair = np.uint8([each[::step, ::step] for each in (left, right)])
    cameras = {
        "CAMERA": filming(tmp_path, "left", [left[::-1] << 8, left << 8], PCLK_PS=48002),
        "SECOND": filming(tmp_path, "right", [right << 8], PCLK_PS=48106, LATE=357),
    }
    top = board_top(ULX3S, core, entry.verilog, harness)
    settling = f"{50 if step == 1 else 19}e9"
    with powered(tmp_path, top, SETTLE=settling, **cameras) as port:
        with pytest.raises(rasterloom.InputError, match="does not have this stereo"):
            rasterloom.run("stereo", *pair, **given, color="grey", **on(port))
        # Whole frames would take the simulated line a quarter of an hour.
        fetched = rasterloom.live("stereo", manifest, port=port, fetch=step > 1, uniqueness=30)
        while not (leds := tmp_path / "leds.txt").exists() or not leds.read_text():
            time.sleep(0.1)

    model = rasterloom.run("stereo", *pair, **given, uniqueness=30, backend="model")
    raw = (16 * model.arrays["disparity"]).astype(int)
    if step > 1:
        assert (fetched.matches_model, fetched.faults, fetched.frames) == (True, [], 1)
        for name, expected in zip(("left", "right", "disparity"), (*pair, raw), strict=True):
            np.testing.assert_array_equal(fetched.arrays[name][..., 0], expected)

    shade = level(variable("v", Range.of_bits(16, signed=True)), 0, 16 * given["disparities"])
    colours = np.rint(
        255 * colormaps["turbo"](evaluate([shade], {"v": raw})[0].astype(int))[..., :3]
    )
    borders = [
        ((room - side) // 2,) * 2 for room, side in zip((480, 640, 3), colours.shape, strict=True)
    ]
    picture, leds = monitor(tmp_path)
    np.testing.assert_array_equal(picture, np.pad(colours, borders))
    assert leds == "000001"
