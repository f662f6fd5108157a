import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rasterloom.sim.golden import stereo as golden

RUN = ("run", "stereo", "left.png", "right.png", "--disparities", 4, "--unroll", 2)
MODEL = (*RUN, "--backend", "model")
TINY = ("--width", 16, "--height", 8, "--disparities", 2, "--color", "grey", "--control", "none")


@pytest.fixture
def pair(cli):
    """A grey pair two pixels apart, and things to get wrong, in the folder where `cli` runs."""
    right = np.random.default_rng(1).integers(0, 256, (20, 30), np.uint8)
    images = {
        "left": np.roll(right, 2, axis=1),
        "right": right,
        "small": right[:9],
        "thin": right[:, :3],
    }
    for name, image in {**images, "truth": np.full_like(right, 8)}.items():
        Image.fromarray(image).save(f"{name}.png")
    Path("empty.png").touch()
    Path("folder.pfm").mkdir()
    Path("loop.pfm").symlink_to("loop.pfm")
    Path("bad.toml").write_text("unrol = 4")
    Path("d.pfm").write_text("earlier")


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["genrate"], "did you mean generate?"),
        (["generate"], "needs a core"),
        (["generate", "sterio", "-o", "out"], "did you mean stereo?"),
        (["generate", "stereo"], "required: -o"),
        (["generate", "stereo", "-o", "out", "--unroll", 24], "use 16 or 32"),
        (["generate", "stereo", "-o", "out", "--unrol", 4], "did you mean --unroll?"),
        (["generate", "stereo", "-o", "out", "--width", "1e6"], "use 4 to 8192"),
        (["generate", "stereo", "-o", "out", "--top", "aclk"], "is the name of a port"),
        (["generate", "stereo", "-o", "out", "--config", "bad.toml"], "bad.toml: --unrol is not"),
        (["generate", "stereo", "-o", "out", "--config", "no.toml"], "cannot read no.toml"),
        (["generate", "stereo", "-o", "d.pfm"], "is a file, not a folder"),
        (["sim", "stereo", "--simulator", "questa"], "use one of icarus, verilator"),
        (["sim", "stereo", "--control", "none", "--width", 640, "--height", 480], "16,384 pixels"),
        (["sim", "stereo", *TINY, "--case", "camera"], "did you mean cameras?"),
        (["synth", "stereo", "--target", "zynq"], "use one of ecp5-85f"),
        ([*RUN[:3], "-o", "d.pfm"], "takes 2 inputs, not 1"),
        ([*RUN[:3], "no.png", "-o", "d.pfm"], "cannot read no.png"),
        ([*RUN[:3], "empty.png", "-o", "d.pfm"], "empty.png is empty"),
        ([*RUN[:3], "bad.toml", "-o", "d.pfm"], "bad.toml is damaged or in an unknown format"),
        ([*RUN[:3], "small.png", "-o", "d.pfm"], "small.png is 30x9 but left.png is 30x20"),
        ([*RUN[:2], "thin.png", "thin.png", "-o", "d.pfm"], "use a width of 4 or more"),
        ([*RUN, "-o", "d.exr"], "end it in one of .pfm"),
        ([*RUN, "-o", "left.png"], "left.png is also an input"),
        ([*RUN, "-o", "a.png", "--mask", "a.png"], "also another output"),
        ([*RUN, "-o", "a.pfm", "--mask", "a.pfm/m.png"], "both a file and a folder"),
        ([*RUN, "-o", "loop.pfm"], "a loop of links"),
        (["generate", "stereo", "-o", "out", "--width", 8, "--min-disparity", 8], "no pixel"),
        ([*RUN, "-o", "folder.pfm"], "it is a folder"),
        ([*RUN, "-o", "d.pfm", "--preview", "left.png/p.png"], "is a file, not a folder"),
        ([*RUN, "-o", "d.pfm", "--width", 20], "left.png is 30x20, but --width is 20"),
        ([*RUN, "-o", "d.pfm", "--width", 40, "--control", "none"], "set it to 30"),
        ([*RUN, "-o", "d.png", "--min-disparity", -2], "can hold disparities from 0 to 255"),
        ([*RUN, "-o", "d.pfm", "--truth", "truth.png"], "--truth-scale"),
        ([*RUN, "-o", "d.pfm", "--truth", "small.png", "--truth-scale", 4], "use one size"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(cli, pair, words, message):
    before = snapshot()
    done = cli(*words)
    assert (done.status, done.out) == (2, "")
    [line] = done.err.splitlines()
    assert line.startswith("error: ")
    assert message in line
    assert snapshot() == before


def test_an_error_is_json_too_when_asked(cli):
    assert "no core 'x'" in cli("list", "x", "--json").json["error"]


def test_list_and_help_show_every_parameter(cli):
    assert {"stereo", "sad", "ad-census", "hor-diff"} <= {*cli("list", "--json").json["cores"]}
    flags = [each["flag"] for each in cli("list", "stereo", "--json").json["parameters"].values()]
    assert {"--unroll", "--clock", "--min-disparity"} <= set(flags)
    verbs = ("generate", "sim", "run", "synth", "estimate", "sweep", "explore", "evaluate", "tune")
    helps = ([verb, "stereo", "--help"] for verb in verbs)
    for words in (["list", "stereo"], *helps):
        done = cli(*words)
        assert done.status == 0
        assert all(flag in done.out for flag in flags)


def test_doctor_lists_every_tool(cli):
    done = cli("doctor", "--json")
    assert {"verilator", "iverilog", "yosys", "nextpnr-ecp5"} <= done.json["tools"].keys()
    assert "nextpnr-ice40" in cli("doctor").out


@pytest.mark.full
def test_flags_outrank_the_config_file(cli):
    Path("rig.toml").write_text('top = "eyes"\nwidth = 99\nskew = 1')
    done = cli("generate", "--config", "rig.toml", "stereo", *TINY, "-o", "a b", "--json")
    assert done.json["top"] == "eyes"
    names = "eyes.v", "manifest.json", "eyes.h", "eyes.core", "eyes.veo", "eyes_ip.tcl"
    names += "eyes_zynq.tcl", "eyes_driver.h", "eyes_driver.c", "eyes_driver.py", "eyes.dtsi"
    assert done.json["files"] == [f"a b/{name}" for name in names]
    parameters = json.loads(Path("a b/manifest.json").read_text())["parameters"]
    assert (parameters["width"], parameters["skew"]) == (16, 1)


def test_run_writes_every_output_from_the_verilog(cli, pair):
    extras = ("--mask", "m.png", "--preview", "p.jpg", "--truth", "truth.png", "--truth-scale", 4)
    done = cli(*RUN, "-o", "new/d.NPY", *extras, "--p1", 5, "--json")
    assert (done.status, done.json["matches_model"]) == (0, True)
    assert done.json["cycles"] > 2 * 30 * 20
    assert done.json["parameters"]["color"] == "grey"
    assert done.json["figures"]["bad_1_percent"] < 8
    raw = np.load("new/d.NPY")
    assert (raw.dtype, raw.shape, np.median(raw)) == (np.int16, (20, 30), 32)
    assert set(np.unique(Image.open("m.png"))) == {0, 255}
    assert Image.open("p.jpg").size == (30, 20)

    assert cli(*MODEL, "-o", "d.pfm", "--p1", 5, "--json").json["matches_model"] is None
    assert np.array_equal(np.asarray(Image.open("d.pfm")), raw / 16)


def test_a_mismatch_exits_1_and_keeps_the_earlier_output(cli, pair, monkeypatch):
    monkeypatch.setattr(golden, "featureless", lambda image: np.ones(image.shape[:2], bool))
    done = cli(*RUN, "-o", "d.pfm")
    assert done.status == 1
    assert "first wrong pixel at x=0, y=0" in done.out
    assert Path("d.pfm").read_text() == "earlier"


def test_a_grey_and_a_colour_file_are_matched_in_grey(cli, pair):
    assert cli(*MODEL, "-o", "grey.csv").status == 0
    Image.open("left.png").convert("RGBA").save("left.png")
    assert cli(*MODEL, "-o", "mixed.csv").status == 0
    assert Path("mixed.csv").read_text() == Path("grey.csv").read_text()


@pytest.mark.full
def test_sim_saves_waves(cli):
    done = cli("sim", "stereo", *TINY, "--simulator", "icarus", "--case", "cameras", "--waves")
    assert done.status == 0
    assert "1 passed, 0 failed" in done.out
    assert Path("stereo.fst").stat().st_size > 10_000


@pytest.mark.full
def test_a_design_that_does_not_fit_exits_1_with_its_figures(cli):
    size = ("--window", "1x41", "--border", "valid", "--width", 4096, "--control", "none")
    done = cli("synth", "window", *size, "--target", "ecp5-25f", "--json")
    assert (done.status, done.json["fits"], done.json["fmax_mhz"]) == (1, False, None)
    assert f"needs {done.json['block_rams']} block RAMs of 56" in done.json["problem"]
    assert done.json["logic_cells"] < 2000  # so the line buffers are in the block RAM


@pytest.mark.full
def test_a_design_that_misses_its_clock_exits_1_with_its_figures(cli):
    words = ("synth", "window", *TINY[:4], "--control", "none", "--target", "ecp5-25f")
    words += ("--clock", 400)
    answer = cli(*words, "--json").json
    assert 50 < answer["fmax_mhz"] < 400
    assert 16 * 8 <= answer["cycles_per_frame"] < 16 * 8 * 12
    assert answer["fps"] == pytest.approx(answer["fmax_mhz"] * 1e6 / answer["cycles_per_frame"])
    done = cli(*words)
    assert done.status == 1
    assert "short of --clock 400" in done.out
    assert ".py:" in done.out.partition("critical path")[2]
