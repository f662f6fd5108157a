"""The presets `general` and `best` of stereo, its confidence, and two pixels a cycle."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import rasterloom
from benchmarks.scenes import road
from rasterloom.cores.stereo import ENTRY
from rasterloom.gen import progress
from rasterloom.gen.cores.stereo import design
from rasterloom.gen.errors import InputError
from tests.circuits import failed_cases
from tests.rasterloom.test_rectify import camera

PRESETS = ("general", "best")
SMALL = {"width": 40, "height": 16, "disparities": 8}
SETS = ("kitti2015", "middlebury2006", "middlebury2014", "stereo")


def shifted(by, height=40, width=90):
    noise = np.random.default_rng(1).normal(0, 150, (height, width, 3))
    right = 128 + ndimage.gaussian_filter(noise, (1, 1, 0))
    left = ndimage.shift(right, (0, by, 0), mode="nearest")
    return [each.round().clip(0, 255).astype(np.uint8) for each in (left, right)]


def modelled(left, right, **given):
    return rasterloom.run("stereo", left, right, backend="model", **given).arrays


@pytest.mark.parametrize(
    "variant",
    [
        {"preset": "general", "min_disparity": 2, "fill": "none", "p1_nearer": 1},
        {"preset": "best", "min_disparity": -3, "color": "grey", "with_confidence": True},
        pytest.param(
            {"preset": "general", "downsample": 4, "disparities": 16}, marks=pytest.mark.full
        ),
    ],
)
def test_the_kernel_on_arrays_equals_the_golden_model(variant):
    p = ENTRY.parameters.resolve({"width": 53, "height": 30, "disparities": 8} | variant)
    frames = ENTRY.stimulus(p, np.random.default_rng(1), p.frame)
    np.testing.assert_array_equal(design(p).evaluate(frames), ENTRY.model(p, frames))


@pytest.mark.parametrize(
    "variant",
    [
        {"preset": "general", "unroll": "d=4,x=2", "min_disparity": -2},
        {"preset": "general", "unroll": "x=2", "color": "grey"},
        {"preset": "best", "unroll": 2, "with_confidence": True, "simulator": "verilator"},
    ],
    ids=["two pixels, folded", "two pixels a cycle", "best"],
)
@pytest.mark.full
def test_the_verilog_is_exact_and_never_undefined(variant):
    names = ("telling_frame_with_stalls", "one_frame_within_latency", "smallest_frame")
    assert failed_cases(ENTRY, names, **SMALL | variant) == {}


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.full
def test_a_calibrated_hierarchy_with_confidence_is_exact(cli, preset):
    files = [camera("l.yaml", (36, 20)), camera("r.yaml", (36, 20), shift=-2)]
    given = {"preset": preset, "calibration": files, "with_confidence": True, "color": "grey"}
    given |= {"disparities": 12, "downsample": 4, "clock": 20}
    backend = "rtl" if preset == "general" else "native"
    found, model = (
        rasterloom.run("stereo", *shifted(3, 20, 36), backend=each, **given).arrays
        for each in (backend, "model")
    )
    assert model["measured"].any()
    np.testing.assert_equal(found, model)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(("shift", "lowest"), [(5, 0), (7.5, 0), (-3.25, -8)])
def test_a_shifted_texture_is_found_to_a_third_of_a_pixel(preset, shift, lowest):
    found = modelled(*shifted(shift), preset=preset, disparities=16, min_disparity=lowest)
    assert abs(found["disparity"][:, 20:-10] - shift).mean() < 1 / 3
    assert found["measured"][:, 20:-10].mean() > 0.8


@pytest.mark.parametrize("preset", PRESETS)
def test_a_blank_area_is_neither_measured_nor_sure(preset):
    left, right = shifted(4)
    left[10:, 34:74] = right[10:, 30:70] = 255
    found = modelled(left, right, preset=preset, disparities=8, with_confidence=True)
    assert not found["measured"][13:, 40:68].any()
    assert np.median(found["confidence"][20:, 45:60]) < np.median(found["confidence"][3:6, 20:70])


def test_general_follows_a_road_that_fast_lags_behind():
    left, right, truth = (each[:80] for each in road())
    fast, general = (
        np.median((modelled(left, right, preset=e, disparities=32)["disparity"] - truth)[:, 32:])
        for e in ("fast", "general")
    )
    assert fast < -0.5
    assert abs(general) < 0.25


def test_view_takes_its_maps_from_general():
    found = rasterloom.run("view", *shifted(4), preset="general", disparities=8, backend="model")
    assert abs(found.arrays["view"].astype(int) - shifted(2)[0])[:, 10:-10].mean() < 2


@pytest.mark.parametrize(
    ("preset", "limits"), [("general", (8.8, 11, 17, 7.6)), ("best", (7.5, 9.5, 14.5, 5.6))]
)
@pytest.mark.long
def test_the_data_sets_stay_within_their_limits(data, preset, limits):
    given = {"preset": preset, "with_confidence": True, "opencv": False}
    results = [rasterloom.evaluate("stereo", data / name, **given) for name in SETS]
    np.testing.assert_array_less([each.score for each in results], limits)
    assert abs(results[0].overall["median_signed_error_pixels"]) < 0.25
    shares = [each.overall["errors_in_least_confident_fifth_percent"] for each in results]
    assert min(shares) >= 60


@pytest.mark.full
def test_general_keeps_few_bits_for_each_column_and_disparity():
    given = {"preset": "general", "width": 2048, "color": "grey", "control": "none"}
    few, more = (
        rasterloom.estimate("stereo", disparities=n, unroll=n, **given).block_rams for n in (18, 36)
    )
    assert 0 < (more - few) * 18 * 1024 / (2048 * 18) <= 6


def test_a_run_without_a_preset_says_so_once_and_saves_its_confidence(cli):
    for name, image in zip("lr", shifted(3, 12, 40), strict=True):
        np.save(name, image)
    run = "run", "stereo", "l.npy", "r.npy", "--backend", "model", "-o", "d.pfm"
    progress.suggest.cache_clear()
    assert "note" not in cli(*run, "--preset", "fast").err
    assert cli(*run, "--confidence", "c.png").err.count("--preset general") == 1
    sure = modelled("l.npy", "r.npy", with_confidence=True)["confidence"]
    assert np.array_equal(Image.open("c.png"), sure)
    refused = cli(*run, "--confidence", "e.png", "--with-confidence", "false")
    assert "needs a core --with-confidence" in refused.err
    assert not Path("e.png").exists()


def test_a_file_for_one_preset_is_not_taken_for_another_in_silence(cli):
    Path("tuned.toml").write_text('preset = "general"\np2 = 12\n')
    np.save("a.npy", shifted(3, 6, 12)[0])
    run = (
        "run",
        "stereo",
        "a.npy",
        "a.npy",
        "--backend",
        "model",
        "-o",
        "d.pfm",
        "--config",
        "tuned.toml",
    )
    assert "warning" not in cli(*run).err
    assert "is for --preset general, and its p2 outrank" in cli(*run, "--preset", "best").err


@pytest.mark.full
def test_explore_goes_on_to_two_pixels_a_cycle():
    given = {"preset": "general", "width": 64, "height": 24, "disparities": 4, "color": "grey"}
    best = rasterloom.explore("stereo", fps=120_000, verify=0, **given).best
    assert best["parameters"]["unroll"] == "d=4,x=2"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"preset": "general", "paths": 4}, "--preset general has no --paths"),
        ({"preset": "best", "aggregation": "cross"}, "--preset best has no --aggregation"),
        ({"support": 5}, "--preset fast has no --support; leave it out, or use general or best"),
        ({"preset": "general", "p2": 16}, "out of range with --preset general; use 0 to 15"),
        ({"unseen_cost": 10}, "--unseen-cost 10 is out of range with --preset fast; use 0 to 9"),
        ({"unroll": "d=24,x=2"}, "does not divide --disparities 64; use 16 or 32"),
        ({"unroll": "q=2"}, "no axis q to unroll; use d or x"),
        ({"unroll": "d=4,x=2", "downsample": 4}, "--downsample takes one pixel at a time"),
    ],
)
def test_parameters_that_a_preset_cannot_use_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        ENTRY.parameters.resolve(given)
