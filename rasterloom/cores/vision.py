"""The catalogue entries of the vision library's cores, each with its golden model."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from rasterloom.cores.kernels import kernel_entry
from rasterloom.entry import Entry
from rasterloom.gen.cores.vision import (
    VisionParameters,
    camera,
    contrast,
    design,
    features,
    geometry,
)
from rasterloom.gen.ir import DatapathError, Record
from rasterloom.gen.lang.samples import as_list
from rasterloom.sim.beats import Frame
from rasterloom.sim.bench.sequences import Remembering
from rasterloom.sim.golden.vision import contrast as golden_contrast
from rasterloom.sim.golden.vision import features as golden_features
from rasterloom.sim.golden.vision import geometry as golden_geometry

State = dict[str, Any]
_SMALL = {"width": 32, "height": 24}


def _raw(p: VisionParameters, name: str, fraction: int) -> Any:
    """What a register holds, over 2 ** `fraction`."""
    [own] = (each for each in p.settings() if each.name == name)
    return np.reshape(own.reset, np.shape(getattr(p, name))) << fraction - own.fraction


def _by_channel(function: Callable[[Frame], Frame], image: Frame) -> list[Frame]:
    return [np.dstack([*map(function, np.moveaxis(image, -1, 0))])]


def _resize(p: geometry.ResizeParameters, image: Frame, _: State) -> list[Frame]:
    size = p.output_height, p.output_width
    return _by_channel(lambda e: golden_geometry.resize(e, size, p.interpolation, p.bits), image)


def _warp(p: geometry.WarpParameters, image: Frame, _: State) -> list[Frame]:
    matrix = np.column_stack([_raw(p, "linear", 32), _raw(p, "shift", 32)])
    if p.perspective:
        matrix = np.vstack([matrix, [*_raw(p, "tilt", 32), *_raw(p, "weight", 32)]])
    warp = partial(
        golden_geometry.warp,
        matrix=matrix,
        size=(p.output_height, p.output_width),
        linear=p.interpolation == "linear",
        beyond=p.border_value if p.border == "constant" else None,
        depth=p.bits,
    )
    return _by_channel(warp, image)


def _histogram(p: contrast.HistogramParameters, image: Frame, _: State) -> list[Frame]:
    bins = image.ravel().astype(int) * p.cells >> p.bits
    return [np.bincount(bins, minlength=p.cells)[None, :, None]]


def _equalize(_: Any, image: Frame, state: State) -> list[Frame]:
    curve, state["curve"] = state.get("curve"), golden_contrast.equalizing_curve(image)
    return [image if curve is None else curve[image]]


def _otsu(_: Any, image: Frame, state: State) -> list[Frame]:
    level, state["level"] = state.get("level", 127), golden_contrast.otsu(image)
    return [255 * (image > level), np.full((1, 1, 1), state["level"])]


def _integral(_: Any, image: Frame, __: State) -> list[Frame]:
    return [image.astype(np.int64).cumsum(0).cumsum(1)]


def _clahe(p: contrast.ClaheParameters, image: Frame, state: State) -> list[Frame]:
    curves, clip = state.get("curves"), _raw(p, "clip", 16) / 2**16
    state["curves"] = golden_contrast.clahe_curves(image[..., 0], p.tiles, clip)
    return [image if curves is None else golden_contrast.clahe(image[..., 0], curves)[..., None]]


def _canny(p: features.CannyParameters, image: Frame, _: State) -> list[Frame]:
    crests = golden_features.crests(image[..., 0])
    weak, strong = (crests > each for each in sorted((p.low, p.high)))
    found = (
        255 * golden_features.hysteresis(weak, strong)
        if p.hysteresis
        else 128 * weak + 127 * strong
    )
    return [found[..., None]]


def _fast(p: features.FastParameters, image: Frame, _: State) -> list[Frame]:
    return [as_list(golden_features.fast(image[..., 0], p.threshold), p.limit)]


def _components(p: features.ComponentsParameters, mask: Frame, _: State) -> list[Frame]:
    return [as_list(golden_features.components(mask[..., 0]), p.limit)]


def _hough(p: features.HoughParameters, edges: Frame, _: State) -> list[Frame]:
    lines = golden_features.hough(edges[..., 0], p.threshold, p.rho, p.angles)
    distances = lines[:, 0] * round(p.rho * 2**20)
    lines[:, 0] = distances + 2**15 >> 16 if p.rho % 1 else distances >> 20
    lines[:, 1] = lines[:, 1] * round(180 / p.angles * 2**14) + 32 >> 6
    return [as_list(lines, p.limit)]


def _distance(p: features.DistanceParameters, mask: Frame, _: State) -> list[Frame]:
    straight, diagonal, one = {"l1": (1, 2, 1), "c": (1, 1, 1), "l2": (244, 351, 256)}[p.metric]
    return [golden_features.distance(mask[..., 0], straight, diagonal, p.limit * one)[..., None]]


def _background(p: camera.BackgroundParameters, image: Frame, state: State) -> list[Frame]:
    now = image.astype(np.int64) << 8
    before = state.get("mean", now)
    state["mean"] = mean = before + ((now - before) * _raw(p, "alpha", 12) + 2048 >> 12)
    mask = (abs(now - mean) > p.threshold << 8).any(axis=-1, keepdims=True)
    return [255 * mask, mean + 128 >> 8]


def _mask(share: float, _: Any, rng: np.random.Generator, size: tuple[int, int]) -> list[Frame]:
    """About this `share` of its pixels are not zero."""
    return [rng.integers(1, 256, (*size, 1)) * (rng.random((*size, 1)) < share)]


def _entry(
    parameters: type[VisionParameters],
    model: Callable[[Any, Frame, State], list[Frame]] | None = None,
    **rest: Any,
) -> Entry:
    """Without a `model`, the kernel on NumPy is its own."""

    def step(p: Any, frames: Sequence[Frame], state: State) -> list[Frame]:
        assert model
        return model(p, frames[0], state)

    def inline(*_: Any) -> Record:
        raise DatapathError(f"inside a kernel, call {parameters.top} in rasterloom.vision")

    golden: dict[str, Any] = {"model": Remembering(step)} if model else {}
    return kernel_entry(
        parameters.top,
        design,
        (parameters.INPUT,),
        parameters=parameters,
        inline=inline,
        **golden | rest,
    )


ENTRIES = [
    _entry(geometry.ResizeParameters, _resize),
    _entry(geometry.WarpParameters, _warp),
    _entry(contrast.HistogramParameters, _histogram),
    _entry(contrast.EqualizeParameters, _equalize),
    _entry(contrast.OtsuParameters, _otsu),
    _entry(contrast.IntegralParameters, _integral),
    _entry(contrast.ClaheParameters, _clahe, for_bench={"grid": "2x2"}),
    _entry(features.CannyParameters, _canny),
    _entry(features.FastParameters, _fast),
    _entry(features.OrbParameters, for_bench={**_SMALL, "limit": 1, "levels": 2}),
    _entry(features.ComponentsParameters, _components, stimulus=partial(_mask, 0.4)),
    _entry(
        features.HoughParameters,
        _hough,
        stimulus=partial(_mask, 0.2),
        for_bench={**_SMALL, "angles": 6, "threshold": 2},
    ),
    _entry(features.DistanceParameters, _distance, stimulus=partial(_mask, 0.9)),
    _entry(camera.BackgroundParameters, _background),
    _entry(camera.IspParameters, for_bench={"curve_bits": 6}, is_raw=True),
]
