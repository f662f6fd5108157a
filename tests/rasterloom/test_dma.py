"""Cores whose ports are packed, plain, side by side, or frame buffers."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from skimage.data import stereo_motorcycle

import rasterloom
from rasterloom import kernel as rk
from rasterloom.catalogue import find
from rasterloom.gen.toolchain import tools
from rasterloom.sim.beats import to_beats
from tests.pages import follow, shell

SMALL = {"width": 40, "height": 16}
STEREO = {"disparities": 4, "unroll": 2, **SMALL}
FLOW = {"derivative": "1,0,-1", "crosswise": "1", "weighting": 1, "window": 3, "history": "memory"}
LEFT, RIGHT = (each[200:211, 300:327] for each in stereo_motorcycle()[:2])


def negative(image: rk.u8[3]) -> rk.u8[3]:
    return 255 - image


def compared(a: rk.u8, b: rk.u8):
    return rk.record(difference=a - b, above=a > b)


def unlike(a: rk.u8[3], b: rk.UInt(10)):
    return {"sum": a[0] + b, "total": rk.frame_sum(b), "bright": rk.emit(b, when=b > 900, limit=9)}


def core_of(name, **given):
    entry = find(name)
    return entry.core(entry.parameters.resolve(given))


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.mark.parametrize(
    ("core", "given"),
    [
        (negative, {"framing": "plain", "bus_width": 64}),
        (
            compared,
            {"io": "memory", "side_by_side": True, "control": "none", "width": 9, "height": 3},
        ),
        full(negative, {"bus_width": 32}),
        full(negative, {"framing": "plain", "bus_width": 16, "unroll": 3}),
        full(negative, {"io": "memory", "max_burst": 16}),
        full(compared, {"side_by_side": True, "unroll": 3, "omit": "above"}),
        full(compared, {"framing": "plain", "unroll": 3}),
        full(unlike, {"framing": "plain", "bus_width": 32, "unroll": 2}),
        full(unlike, {"io": "memory", "axi_width": 32, "max_burst": 2, "address_bits": 40}),
    ],
    ids=lambda each: getattr(each, "__name__", None) or "-".join(map(str, each.values())),
)
def test_a_kernel_passes_the_whole_bench(core, given):
    done = rasterloom.simulate(core, simulator="icarus", **SMALL | given)
    assert [each for each in done.cases if each["failure"]] == []
    assert done.passed > 12


@pytest.mark.full
@pytest.mark.parametrize(
    ("core", "given"),
    [
        ("stereo", {"framing": "plain", "bus_width": 64, **STEREO}),
        ("stereo", {"io": "memory", "max_burst": 16, "side_by_side": True, **STEREO}),
        ("flow", {"io": "memory", "clock": 20, **FLOW, **SMALL}),
    ],
)
def test_a_core_passes_the_whole_bench(core, given):
    done = rasterloom.simulate(core, **given)
    assert [each for each in done.cases if each["failure"]] == []
    ends = "short_transfer" if "framing" in given else "reset_in_mid_job"
    assert {"every_end_of_a_word", ends} <= {each["name"] for each in done.cases}


@pytest.mark.full
@pytest.mark.parametrize("given", [{"framing": "plain", "bus_width": 128}, {"io": "memory"}])
def test_run_takes_pictures_and_lists_through_those_ports(given):
    video = np.stack([LEFT[..., 0], RIGHT[..., 0], LEFT[..., 0] * 0])
    ran = rasterloom.run("fast", video, threshold=4, **given)
    assert ran.matches_model
    assert ran.figures["corners_count"][0] > ran.figures["corners_count"][2] == 0


@pytest.mark.full
@pytest.mark.parametrize("given", [{"bus_width": 16, "framing": "plain"}, {"io": "memory"}])
def test_the_estimate_follows_the_verilog(given):
    entry, core = find(negative), core_of(negative, width=150, height=100, unroll=2, **given)
    memory = rasterloom.gen.model.cycles.MEMORIES["ideal"]
    counted = entry.simulated_cycles(core, entry.verilog(core).text, memory)
    assert entry.forecast(core, memory).cycles == pytest.approx(counted, rel=0.05)


@pytest.mark.parametrize("given", [{"bus_width": 32, "framing": "plain"}, {"io": "memory"}])
def test_the_verilog_passes_lint_and_its_plain_bench(cli, given):
    rasterloom.generate(compared, ".", testbench=True, **SMALL, **given)
    words = "--lint-only", "-Wall", "-Wno-DECLFILENAME", "compared.v"
    assert "%Warning" not in tools.require("verilator").run(*words, cwd=Path.cwd())
    assert "PASS" in shell("iverilog -g2005 -o bench compared_tb.v compared.v && vvp bench")


def test_a_packed_frame_is_the_array_that_opencv_has():
    [port] = core_of(negative, framing="plain", bus_width=64).edge.inputs
    beats = to_beats(LEFT, port)
    assert beats.data[beats.keep].tobytes() == cv2.cvtColor(LEFT, cv2.COLOR_RGB2BGR).tobytes()
    assert (beats.keep[:-1].all(), beats.keep[-1].sum(), beats.last.sum()) == (True, 3, 1)


def test_without_its_flags_an_output_is_ordinary_video():
    def port(core, **given):
        made = rasterloom.generate(core, **SMALL, **given)
        return json.loads(made.texts["manifest.json"])["streams"][-1]

    rectified = port("rectify", color="rgb", omit="present", rows=8)
    places = {each["name"]: each["offset"] for each in rectified["channels"]}
    assert (rectified["pixel_bits"], places) == (24, {"green": 0, "blue": 8, "red": 16})
    assert port(compared, bus_width=32, omit="above")["dtype"] == "<i2"


def test_a_component_has_the_words_of_a_packed_port():
    core = rasterloom.component(negative, framing="plain", bus_width=32, **SMALL)
    assert {name: field.width for name, field in core.o.p.shape()} == {
        "data": 32,
        "keep": 4,
        "last": 1,
    }


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("generate sad --side-by-side", "needs several inputs of one type"),
        ("generate sad --bus-width 48", "use 32 or 64"),
        ("generate sad --io memory --framing plain", "--framing is for streams"),
        ("generate sad --max-burst 16", "is for a core with a memory port"),
        ("generate sad --io memory --address-bits 16", "cannot reach"),
        ("generate rectify --omit presnet", "did you mean present?"),
        ("generate rectify --omit present,grey", "leaves nothing of the output image"),
        ("run rectify a.png --omit present", "leave --omit out"),
        ("build sad --board icebreaker --framing plain", "leave --framing out"),
    ],
)
def test_ports_that_cannot_be_are_refused(cli, words, message):
    done = cli(*words.split(), "-o", "out.npy")
    assert (done.status, message in done.err) == (2, True), done.err


@pytest.mark.full
def test_the_dma_page(cli):
    Path("examples").symlink_to(Path(__file__).parents[2] / "examples")
    follow("dma.md", cli)
    assert "in_image_stride" in Path("sobel/manifest.json").read_text()
