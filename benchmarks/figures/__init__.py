"""The docs' tables of measured figures, from benchmarks/results/. Stale ones get a mark."""

from benchmarks import PARTS
from benchmarks.figures import ad_census, boards, compiler, motion, radio, stereo
from benchmarks.ledger import load
from benchmarks.markdown import explained, mark


def setup() -> str:
    every = [each for part in PARTS for group in load(part).values() for each in group.values()]
    tools = dict.fromkeys(tool for each in every for tool in each.tools.split(", "))
    return explained(f"Tools: {', '.join(tools)}.", *every)


def headline() -> str:
    stereo, pairs = load("stereo"), load("ad_census")["pairs"].values()
    best, sgbm = stereo["routed"]["--unroll 32"], stereo["speed"]["StereoSGBM"]
    fast, accurate = (stereo["middlebury"][preset] for preset in ("fast", "accurate"))
    flow, patches = load("flow")["routed"]["tensor 640x480"], load("patch_match")["routed"]["10x10"]
    text = (
        f"- **Accuracy:** {fast['mean']:.1f}% bad pixels on the four Middlebury pairs, "
        f"or {accurate['mean']:.1f}% with `--preset accurate`.{mark(fast, accurate)}\n"
        f"- **Speed:** {best['fps']:.0f} frames a second at 640x480 with 64 disparities "
        f"({best['mde_per_second']:,.0f} MDE/s), from {best['logic_cells']:,} logic cells of an "
        f"ECP5 at {best['fmax_mhz']:.0f} MHz.{mark(best)} OpenCV's StereoSGBM does "
        f"{sgbm['fps']:.0f} on one CPU thread.\n\n"
        f"[`ad-census`](docs/ad-census.md) reaches {ad_census.mean_bad('bad'):.1f}%, from kernels "
        f"on off-chip memory and refinement on a host.{mark(*pairs)} "
        f"[`flow`](docs/flow.md) does {flow['fps']:.0f} frames a second at 640x480 in "
        f"{flow['logic_cells']:,} cells,{mark(flow)} and [`patch-match`](docs/patch-match.md) "
        f"compares {patches['million_pairs_per_second']:.0f} million pairs of 10x10 patches a "
        f"second.{mark(patches)}"
    )
    return explained(text, fast, accurate, best, *pairs, flow, patches)


_SUBJECTS = (stereo, ad_census, motion, radio, compiler, boards)
FIGURES = (setup, headline, *(each for subject in _SUBJECTS for each in subject.FIGURES))
