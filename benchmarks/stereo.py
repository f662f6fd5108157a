"""Measures `stereo`: accuracy, area, clock, and the time to generate and to simulate."""

import tempfile
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from skimage.data import stereo_motorcycle

from benchmarks import middlebury
from benchmarks.record import FULL_HD, ROOT, data_folder, median_seconds, routed, save, timed
from rasterloom.sim.disparity import accuracy, read_disparity
from rasterloom.sim.golden.stereo import fill_holes
from rasterloom.sim.images import Array, read_image

SEARCH = ("--disparities", 64, "--unroll", 16)
SGBM = {
    "minDisparity": 0,
    "numDisparities": 64,
    "blockSize": 3,
    "P1": 8 * 3 * 3**2,  # the penalties that OpenCV's documentation suggests
    "P2": 32 * 3 * 3**2,
    "disp12MaxDiff": 1,
    "uniquenessRatio": 10,
    "speckleWindowSize": 100,
    "speckleRange": 2,
}


def sgbm(left: Array, right: Array) -> Array:
    """OpenCV's answer with our hole fill. Padding lets it match the leftmost columns too."""
    margin = SGBM["numDisparities"]
    padded = (np.pad(each, ((0, 0), (margin, 0), (0, 0)), mode="edge") for each in (left, right))
    raw = cv2.StereoSGBM.create(**SGBM).compute(*padded)[:, margin:]
    return fill_holes(raw, raw >= 0) / 16


def sgbm_speed(left: Array, right: Array) -> dict[str, Any]:
    matcher = cv2.StereoSGBM.create(**SGBM)
    fps = 1 / median_seconds(lambda: matcher.compute(left, right), runs=9)
    evaluations = left.shape[0] * left.shape[1] * SGBM["numDisparities"]
    return {"settings": SGBM, "threads": 1, "fps": fps, "mde_per_second": evaluations * fps / 1e6}


def on_middlebury(work: Path) -> dict[str, Any]:
    pairs = {}
    for name in middlebury.PAIRS:
        folder = work / "stereo" / name
        files = [f"stereo/{name}/{side}.png" for side in ("left", "right")]
        if not pairs:  # Build first, so that the build is not timed.
            timed("run", "stereo", *files, *SEARCH, "-o", "d.pfm", cwd=work)
        ran = timed("run", "stereo", *files, *SEARCH, "-o", "d.pfm", cwd=work)
        pairs[name] = {
            "command": ran.command,
            "seconds": ran.seconds,
            **{key: ran.answer[key] for key in ("matches_model", "cycles", "cycles_per_second")},
            "bad": middlebury.score(read_disparity(work / "d.pfm", "output"), folder),
            "sgbm_bad": middlebury.score(sgbm(*(read_image(work / f, "") for f in files)), folder),
        }
    return {
        "pairs": pairs,
        "mean": middlebury.mean([each["bad"] for each in pairs.values()]),
        "sgbm_mean": middlebury.mean([each["sgbm_bad"] for each in pairs.values()]),
    }


def on_motorcycle(work: Path) -> dict[str, Any]:
    left, right, truth = stereo_motorcycle()
    for name, array in {"left": left, "right": right, "truth": truth}.items():
        np.save(work / f"{name}.npy", array)
    outputs = ("--truth", "truth.npy", "-o", "d.pfm", "--preview", "depth.png")
    ran = timed("run", "stereo", "left.npy", "right.npy", *SEARCH, *outputs, cwd=work)
    picture = np.hstack([left[..., ::-1], cv2.imread(str(work / "depth.png"))])
    cv2.imwrite(str(ROOT / "docs" / "motorcycle.jpg"), picture)
    return {
        "command": ran.command,
        "matches_model": ran.answer["matches_model"],
        **ran.answer["figures"],
        "sgbm": accuracy(sgbm(left, right), truth),
    }


def at_vga(unroll: int) -> dict[str, Any]:
    size = ("--width", 640, "--height", 480, "--disparities", 64)
    return {"unroll": unroll, **routed("stereo", *size, "--unroll", unroll)}


def generated(work: Path, unroll: int) -> dict[str, Any]:
    size = (*FULL_HD, "--disparities", 128)
    ran = timed("generate", "stereo", *size, "--unroll", unroll, "-o", "core", cwd=work)
    return {
        "command": ran.command,
        "unroll": unroll,
        "seconds": ran.seconds,
        "peak_megabytes": ran.peak_megabytes,
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (work / "stereo").symlink_to(data_folder() / "stereo")
        vga = (np.ascontiguousarray(each[:480, :640]) for each in stereo_motorcycle()[:2])
        figures = {
            "middlebury": on_middlebury(work),
            "motorcycle": on_motorcycle(work),
            "sgbm": sgbm_speed(*vga),
            "generated": [generated(work, unroll) for unroll in (16, 32, 64)],
            "routed": [at_vga(unroll) for unroll in (8, 32)],
        }
    save("stereo", figures)


if __name__ == "__main__":
    main()
