"""Every catalogue core and example passes its whole bench, in which RAM collisions are undefined.

Small circuits run under Icarus, which gives X there. Large ones run under Verilator, with noise.
"""

import re
from pathlib import Path

import numpy as np
import pytest

import rasterloom
from rasterloom.catalogue import CATALOGUE

KERNELS = {
    name: f"{path}:{name}"
    for path in sorted((Path(__file__).parents[2] / "examples").glob("*.py"))
    for name in re.findall(r"^@(?:rk\.)?kernel.*\ndef (\w+)", path.read_text(), re.MULTILINE)
}
FAST, FRAME = {"simulator": "verilator"}, {"width": 20, "height": 10}
JOB = {"width": 12, "height": 6, "disparities": 3, "unroll": 2, "strip": 4, "axi_width": 64}
ARMS = {"short_arm": 2, "short_vertical_arm": 1, "vertical_arm": 2, "longest_arm": 3}
PILOTS = np.exp(2j * np.pi * np.random.default_rng(1).random((2, 11)))
FLOW = FRAME | {"derivative": "1,0,-1", "crosswise": "1,2,1", "weighting": 1, "window": 3}
FLOW |= {"max_motion": 2, "fraction": 4, "solve_bits": 12, "clock": 20} | FAST
PYRAMID = {"method": "pyramid", "levels": 2, "median": 3, "smoothing": 1}
SEARCH = {"disparities": 4, "unroll": 2}
SMALL = {"sgm": SEARCH, "block_matcher": SEARCH | {"block": 3}}  # of the examples
SMALL["inpaint"] = {"levels": 2, "times": 1, "clock": 20}
SMALL["camera"] = {"rows": 6, "columns": 8, "tiles": 2, "clock": 20}
LARGE = ("camera", "harris", "sgm", "block_matcher", "inpaint")
PORT = {"axi_width": 64, "max_burst": 2, "address_bits": 24, "clock": 20}
BUFFERS = {  # each with its axes
    name: PORT | dict.fromkeys(axes, 9)
    for axes, names in {
        "ijk": ["gemm"],
        "ij": ["atax", "edit_distance", "jacobi_2d", "transpose"],
        "yx": ["dct"],
    }.items()
    for name in names
}
IMAGES = [name for name in KERNELS if name not in ("fir", *BUFFERS)]

DESIGNS = [
    ("stereo", FAST | {"disparities": 8, "unroll": 8, "width": 32, "height": 16}),
    ("stereo", FAST | FRAME | {"preset": "accurate", "disparities": 6, "color": "grey"}),
    ("stereo", FAST | FRAME | {"disparities": 8, "downsample": 4, "color": "grey", "clock": 20}),
    ("stereo", FAST | FRAME | {"preset": "general", "disparities": 6, "unroll": 3}),
    ("window", FRAME | {"window": 2}),
    ("sad", FRAME | {"window": "2x3", "fold": 2}),
    ("conv2d", FRAME | {"window": 2, "unroll": 4}),
    ("correntropy", FRAME | {"window": 2, "clock": 20}),
    ("ad-census", FAST | JOB | ARMS | {"clock": 20}),
    ("arms", JOB | ARMS),
    *((name, JOB | {"longest_arm": 2}) for name in ("hor-diff", "ver-diff", "aggregate")),
    *((name, JOB) for name in ("census", "cost", "hor-sum", "ver-sum", "scale", "turn")),
    *((name, JOB) for name in ("scan", "scan-avg")),
    ("flow", FLOW | {"method": "ridge", "smoothing": 3}),
    ("flow", FLOW | {"history": "memory", "wait_for_enable": True}),
    ("flow", FLOW | PYRAMID | {"wait_for_enable": True}),
    *((name, FAST | FRAME) for name in ("histogram", "equalize", "otsu", "clahe", "canny")),
    *((name, FAST | FRAME) for name in ("resize", "warp", "orb", "hough", "distance", "isp")),
    *((name, FRAME) for name in ("components", "background")),
    ("INTEGRAL", FRAME | {"unroll": 4}),  # the core; in lower case it is the example
    ("fast", FAST | FRAME | {"unroll": 4, "limit": 3}),
    ("patch-match", {"patches": 6, "patch": 3, "angles": "0,45", "unroll": 2, "clock": 20}),
    ("rectify", FAST | {"width": 17, "height": 7, "grid_step": 4, "rows": 7}),
    ("view", FAST | FRAME | {"disparities": 8, "color": "grey"}),
    ("trellis", {"polynomials": "7,5", "passes": 9, "unroll": 2}),
    ("timing", FAST | {"pilots": PILOTS, "grid": 16, "evaluations": 10, "unroll": 3}),
    ("fft", {"points": 16, "bits": 8, "blocks": 2}),
    ("pilot", FAST | {"pilots": PILOTS[:, :8], "points": 16, "bits": 10, "training": 25}),
    *((name, FRAME | SMALL.get(name, {}) | (FAST if name in LARGE else {})) for name in IMAGES),
    ("fir", FAST | {"fold": 16}),
    *BUFFERS.items(),
]


def test_no_core_or_example_is_left_out():
    assert len(KERNELS) >= 7
    assert {core.lower() for core, _ in DESIGNS} == {*CATALOGUE, *KERNELS}


@pytest.mark.full
@pytest.mark.parametrize(
    ("core", "given"),
    [pytest.param(*e, marks=[pytest.mark.long] * (e[0] == "camera")) for e in DESIGNS],
    ids=[core for core, _ in DESIGNS],
)
def test_the_whole_bench_passes(core, given):
    result = rasterloom.simulate(KERNELS.get(core, core), **{"simulator": "icarus", **given})
    assert {case["name"]: case["failure"] for case in result.cases if case["failure"]} == {}
    assert result.passed >= 12
