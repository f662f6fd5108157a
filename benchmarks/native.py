"""Times native code on one thread and on all, beside OpenCV at the same job."""

import os
import statistics
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

import rasterloom
from benchmarks.ledger import Figure
from benchmarks.record import data_folder
from rasterloom.sim.formats.images import Array, read_samples, with_channels
from rasterloom.sim.metrics.peers import SGBM

RUNS = 15
_DISPARITIES = 128
_EDGE = cv2.BORDER_REPLICATE


def _sobel(image: Array) -> Any:
    gradients = cv2.spatialGradient(image, borderType=_EDGE)
    return cv2.add(*map(cv2.convertScaleAbs, gradients))


def _sgbm(left: Array, right: Array) -> Any:
    """In its default mode, and without the filter of speckles."""
    given = SGBM | {"speckleWindowSize": 0}
    return cv2.StereoSGBM.create(numDisparities=_DISPARITIES, **given).compute(left, right)


FILTERS: dict[str, Callable[[Array], Any]] = {
    "blur": lambda image: cv2.GaussianBlur(image, (5, 5), 0, borderType=_EDGE),
    "sobel": _sobel,
    "median": lambda image: cv2.medianBlur(image, 3),
    "harris": lambda image: cv2.cornerHarris(image, 3, 3, 1 / 16, borderType=_EDGE),
}


def _road(side: str, channels: int) -> Array:
    image = read_samples(data_folder() / "kitti2015" / "001" / f"{side}.png", side)
    return np.ascontiguousarray(with_channels(image, channels))


def _beside(
    core: str, images: list[Array], peer: Callable[..., Any], **given: Any
) -> dict[str, Any]:
    """Median milliseconds. The runs take turns, so that a busy machine slows them alike."""
    run = partial(rasterloom.run, core, *images, backend="native", **given)

    def turn() -> tuple[float, ...]:
        began = timeit.default_timer()
        one = run(threads=1).native_seconds
        whole = timeit.default_timer() - began
        return (
            one,
            whole,
            run().native_seconds,
            min(timeit.repeat(lambda: peer(*images), number=1, repeat=2)),
        )

    cv2.setNumThreads(1)
    times = zip(*[turn() for _ in range(RUNS + 1)][1:], strict=True)
    names = ("one_thread_ms", "whole_call_ms", "all_cores_ms", "opencv_ms")
    found = {name: 1000 * statistics.median(each) for name, each in zip(names, times, strict=True)}
    return found | {"cores": os.cpu_count()}


def stereo(channels: int) -> dict[str, Any]:
    pair = [_road(side, channels) for side in ("left", "right")]
    return _beside("stereo", pair, _sgbm, disparities=_DISPARITIES)


def filtered(name: str) -> dict[str, Any]:
    image = cv2.resize(_road("left", 1), (1920, 1080))
    return _beside(f"examples/{name}.py:{name}", [image], FILTERS[name])


FIGURES = (
    Figure("times", "stereo, grey", partial(stereo, 1)),
    Figure("times", "stereo, colour", partial(stereo, 3)),
    *(Figure("times", name, partial(filtered, name)) for name in FILTERS),
)
