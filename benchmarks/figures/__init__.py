"""The docs' tables of measured figures, from benchmarks/results/. Stale ones get a mark."""

from benchmarks import PARTS
from benchmarks.figures import ad_census, boards, compiler, motion, radio, stereo, vision
from benchmarks.ledger import load
from benchmarks.markdown import explained, mark


def setup() -> str:
    every = [each for part in PARTS for group in load(part).values() for each in group.values()]
    tools = dict.fromkeys(tool for each in every for tool in each.tools.split(", "))
    return explained(f"Tools: {', '.join(tools)}.", *every)


def headline() -> str:
    stereo, pairs = load("stereo"), load("ad_census")["pairs"].values()
    small, large = [*stereo["routed"].values()][:2]
    sgbm, general = stereo["speed"]["StereoSGBM"], stereo["sets"]["--preset general"]
    roads, rooms = (general[name]["overall"] for name in ("kitti2015", "middlebury2014"))
    flow, patches = load("flow")["routed"]["tensor 640x480"], load("patch_match")["routed"]["10x10"]
    text = (
        f"- **Accuracy:** {roads['d1_percent']:.1f}% of pixels are wrong on ten roads of KITTI "
        f"2015, where OpenCV's StereoSGBM has {roads['opencv']['d1_percent']:.1f}%. "
        f"On Middlebury 2014 it is {rooms['bad_2_percent']:.1f}% against "
        f"{rooms['opencv']['bad_2_percent']:.1f}%.{mark(general)}\n"
        f"- **Speed:** {large['fps']:.0f} frames a second of grey 1080p with 128 disparities "
        f"({large['mde_per_second']:,.0f} MDE/s) on one ECP5.{mark(large)}\n"
        f"- **Area:** {small['logic_cells']:,} logic cells do {small['fps']:.0f} frames a second "
        f"at 640x480 with 64 disparities, at {small['fmax_mhz']:.0f} MHz.{mark(small)} "
        f"StereoSGBM does {sgbm['fps']:.0f} on one CPU thread.\n\n"
        f"[`ad-census`](docs/ad-census.md) reaches {ad_census.mean_bad('bad'):.1f}% on Middlebury "
        f"v2, from kernels on off-chip memory and refinement on a host.{mark(*pairs)} "
        f"[`flow`](docs/flow.md) does {flow['fps']:.0f} frames a second at 640x480 in "
        f"{flow['logic_cells']:,} cells,{mark(flow)} and [`patch-match`](docs/patch-match.md) "
        f"compares {patches['million_pairs_per_second']:.0f} million pairs of 10x10 patches a "
        f"second.{mark(patches)}"
    )
    return explained(text, general, small, large, *pairs, flow, patches)


_SUBJECTS = (stereo, vision, ad_census, motion, radio, compiler, boards)
FIGURES = (setup, headline, *(each for subject in _SUBJECTS for each in subject.FIGURES))
