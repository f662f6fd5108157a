"""Measures `ad-census` as a whole: accuracy, cycles, and the time to simulate."""

import tempfile
from pathlib import Path
from typing import Any

from skimage.data import stereo_motorcycle

import rasterloom
from benchmarks import middlebury
from benchmarks.record import data_folder, save, timed
from rasterloom.gen.cores.ad_census import AdCensusParameters
from rasterloom.sim.disparity import read_disparity
from rasterloom.sim.golden.ad_census import exact
from rasterloom.sim.images import read_image

SEARCH = ("--disparities", 64, "--unroll", 16)


def run(work: Path, pair: str, *flags: object) -> dict[str, Any]:
    files = (f"stereo/{pair}/{side}.png" for side in ("left", "right"))
    ran = timed("run", "ad-census", *files, *SEARCH, *flags, "-o", "d.pfm", cwd=work)
    if ran.answer["mismatch"]:
        raise SystemExit(f"`{ran.command}` went wrong: {ran.answer['mismatch']}")
    return {
        "command": ran.command,
        "seconds": ran.seconds,
        "peak_megabytes": ran.peak_megabytes,
        **{key: ran.answer[key] for key in ("matches_model", "cycles")},
        **ran.answer["figures"],
        "bad": middlebury.score(read_disparity(work / "d.pfm", "output"), work / "stereo" / pair),
    }


def in_float64(folder: Path) -> dict[str, float]:
    left, right = (read_image(folder / f"{side}.png", side) for side in ("left", "right"))
    return middlebury.score(exact.disparities(left, right, AdCensusParameters()) / 16, folder)


def main() -> None:
    left, right, truth = stereo_motorcycle()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (work / "stereo").symlink_to(data_folder() / "stereo")
        pairs = {  # The first pair pays for the builds.
            pair: run(work, pair) | {"float64_bad": in_float64(work / "stereo" / pair)}
            for pair in middlebury.PAIRS
        }
        figures = {
            "pairs": pairs,
            "mean": middlebury.mean([each["bad"] for each in pairs.values()]),
            "float64_mean": middlebury.mean([each["float64_bad"] for each in pairs.values()]),
            "model": run(work, "teddy", "--backend", "model"),
            "fused": run(work, "teddy", "--aggregation", "fused", "--offload", "aggregate"),
            "motorcycle": rasterloom.run(
                "ad-census", left, right, truth=truth, backend="model"
            ).figures,
        }
    save("ad_census", figures)


if __name__ == "__main__":
    main()
