"""Every catalogue core and example passes a case of its bench as the cells that Yosys builds."""

import json
from typing import NamedTuple

import pytest

import rasterloom
from rasterloom.boards.synthesis import synthesise
from rasterloom.catalogue import CATALOGUE, find
from rasterloom.gen.targets import TARGETS
from tests.rasterloom.test_whole_benches import ARMS, BUFFERS, IMAGES, KERNELS, PILOTS, SMALL


class Trial(NamedTuple):
    """`cells` must be in the netlist, so that their models are sure to be tried."""

    core: str
    given: dict
    cells: str = ""
    case: str = "random_output_stalls"


def job(core, cells="DP16KD", case="random_stalls", **given):
    small = {"width": 8, "height": 4, "disparities": 2, "unroll": 1, "strip": 4}
    return Trial(
        core, small | {"axi_width": 64, "max_burst": 2, "address_bits": 20} | given, cells, case
    )


FRAME = {"width": 12, "height": 6}
# Lines this long go to block RAM, and this case visits every address.
WIDE, WIDEST = {"width": 200, "height": 4}, "widest_frame"
FLOW = {"derivative": "1,0,-1", "crosswise": 1, "weighting": 1, "window": 3, "max_motion": 2}
FLOW |= {"fraction": 2, "gradient_fraction": 0, "solve_bits": 10}
STEREO = {"disparities": 2, "unroll": 2, "color": "grey", "skew": 0}
HX8K, UP5K = {"target": "ice40-hx8k"}, {"target": "ice40-up5k"}

TRIALS = [
    Trial("stereo", FRAME | STEREO),
    Trial("window", WIDE | {"window": 3, "bits": 16}, "DP16KD", WIDEST),
    Trial("sad", FRAME | {"window": 2}),
    Trial("conv2d", WIDE | {"window": 2}, "DP16KD MULT18X18D", WIDEST),
    Trial("correntropy", FRAME | {"window": 2}),
    job("ad-census", case="cost:random_stalls", **ARMS),
    job("census"),
    job("arms", **ARMS),
    job("cost"),
    job("hor-sum"),
    job("hor-diff", longest_arm=2),
    job("ver-sum"),
    job("ver-diff", longest_arm=2),
    job("scale"),
    job("aggregate", case="aggregate:ver:random_stalls", longest_arm=2),
    job("turn"),
    job("scan"),
    job("scan-avg"),
    Trial("flow", FRAME | FLOW, "MULT18X18D"),
    *(Trial(name, FRAME) for name in ("resize", "histogram", "fast", "components", "background")),
    *(Trial(name, FRAME, case="smallest_frame") for name in ("warp", "canny", "distance")),
    *(Trial(name, FRAME, case="one_frame_within_latency") for name in ("equalize", "otsu")),
    Trial("clahe", FRAME | {"grid": 1}, case="one_frame_within_latency"),
    Trial("hough", FRAME | {"angles": 4}),
    Trial("orb", FRAME | {"levels": 1, "limit": 1}, case="one_frame_within_latency"),
    Trial("isp", FRAME | {"curve_bits": 6}, case="one_frame_within_latency"),
    Trial("patch-match", {"patches": 3, "patch": 3, "angles": "0,90", "bits": 4}),
    Trial("rectify", FRAME | {"grid_step": 4, "rows": 4}, "MULT18X18D"),
    Trial("view", FRAME | {"disparities": 4, "color": "grey", "skew": 0}),
    Trial("trellis", {"polynomials": "7,5", "passes": 8, "unroll": 2, "bits": 3}),
    Trial("timing", {"pilots": PILOTS, "grid": 8, "evaluations": 6, "unroll": 1, "bits": 8}),
    Trial("fft", {"points": 16, "bits": 8, "blocks": 2}, "MULT18X18D"),
    Trial(
        "pilot", {"pilots": PILOTS[:1, :8], "points": 16, "bits": 8, "threshold": 3, "training": 25}
    ),
    *(Trial(name, FRAME | SMALL.get(name, {})) for name in IMAGES),
    *(Trial(name, given, case="smallest_job") for name, given in BUFFERS.items()),
    Trial("fir", {"fold": 255}, "MULT18X18D", "latency"),
    Trial("conv2d", WIDE | UP5K | {"window": 2}, "SB_RAM40_4K SB_MAC16", WIDEST),
    Trial("fft", UP5K | {"points": 16, "bits": 8, "blocks": 2}, "SB_MAC16"),
    Trial("stereo", FRAME | HX8K | STEREO, "SB_RAM40_4K"),
    job("ver-sum", "SB_RAM40_4K", **HX8K),
]


def test_every_core_and_example_has_a_trial():
    assert {each.core for each in TRIALS if "target" not in each.given} == {*CATALOGUE, *KERNELS}


# All of them take a quarter of an hour. CI has those that try a RAM's or a multiplier's model.
@pytest.mark.full
@pytest.mark.parametrize(
    "trial",
    [pytest.param(e, marks=[pytest.mark.long] * (not e.cells)) for e in TRIALS],
    ids=lambda each: f"{each.core}-{each.given.get('target', 'ecp5')}",
)
def test_the_netlist_equals_the_model(trial):
    # A slow clock makes a short pipeline. For one case, Icarus is done before Verilator compiles.
    entry, given = find(KERNELS.get(trial.core, trial.core)), {"clock": 20} | trial.given
    result = rasterloom.simulate(entry, netlist=True, simulator="icarus", case=trial.case, **given)
    assert [case["failure"] for case in result.cases] == [None]

    p = entry.parameters.resolve(entry.for_bench | given)
    text = entry.verilog(entry.generate(p)).text
    netlist = synthesise(text, p.top, TARGETS[p.target], alone=False) / "netlist.json"
    cells = json.loads(netlist.read_text())["modules"][p.top]["cells"].values()
    assert {cell["type"] for cell in cells} >= {*trial.cells.split()}
