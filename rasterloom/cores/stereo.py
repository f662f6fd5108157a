"""The catalogue entry of `stereo`, and its host code."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rasterloom.cores import disparity
from rasterloom.cores.diagnosis import diagnosis
from rasterloom.cores.disparity import DisparityOptions
from rasterloom.cores.rectify import as_built, remapped, source_map, warped
from rasterloom.entry import Product, Software
from rasterloom.gen.calibration import SIDES
from rasterloom.gen.cores.stereo import StereoParameters, design, generate
from rasterloom.gen.errors import InputError
from rasterloom.gen.ir import DatapathError
from rasterloom.gen.lang.design import retuned
from rasterloom.gen.lang.stages import call
from rasterloom.gen.options import option
from rasterloom.gen.progress import suggest
from rasterloom.outputs import Products, gathered
from rasterloom.sim.beats import Frame
from rasterloom.sim.formats.disparity import KITTI_SCALE
from rasterloom.sim.formats.footage import Scene, read_scenes
from rasterloom.sim.formats.images import (
    CHANNELS,
    EXACT_SUFFIXES,
    Array,
    ArrayOrFile,
    encode_image,
    with_channels,
)
from rasterloom.sim.golden.hierarchy import hierarchical
from rasterloom.sim.golden.mgm import MGM
from rasterloom.sim.golden.stereo import SGM, Tuning, beside_borders, stereo
from rasterloom.sim.metrics import peers
from rasterloom.video import VideoDevice, VideoEntry


class StereoOptions(DisparityOptions):
    confidence: Path | None = option(
        None,
        "how sure each pixel is, from 0 to 255; it implies --with-confidence",
        kind=Path,
        role="output",
        choices=EXACT_SUFFIXES,
        added=True,
    )


def model(parameters: StereoParameters, frames: Sequence[Frame]) -> list[Frame]:
    tuning = Tuning(**{each.name: getattr(parameters, each.name) for each in fields(Tuning)})
    method = MGM if parameters.recipe else SGM
    method = hierarchical(method, parameters.coarse) if parameters.downsample > 1 else method
    if not parameters.mapped:
        return [np.dstack(stereo(frames[0], frames[1], tuning, method))]
    (left, here), (right, there) = (warped(parameters, frames[n], n) for n in range(2))
    return [np.dstack(beside_borders(stereo(left, right, tuning, method), [here, there], tuning))]


def stimulus(
    parameters: StereoParameters, rng: np.random.Generator, size: tuple[int, int]
) -> list[Frame]:
    """Patches of soft texture at several depths, with noise, so that every check sees both ways."""
    height, width = size
    y, x = np.indices(size)

    def patches(tall: int, wide: int, values: Array) -> Array:
        chosen: Array = rng.choice(values, (height // tall + 1, width // wide + 1))
        return chosen[y // tall, x // wide]

    shape = (height, width, CHANNELS[parameters.color])
    contrast = patches(4, 5, np.array([0, 0.1, 0.2, 0.2, 1]))[..., None]
    right = patches(4, 5, np.array([60, 70, 128, 190]))[..., None] + contrast * rng.normal(
        0, 60, shape
    )
    # Disparities that leave most pixels a partner are the ones that tell.
    searched = parameters.min_disparity + np.arange(parameters.disparities)
    telling = searched[np.argsort(abs(searched), kind="stable")[: max(width // 3, width - 8, 2)]]
    left = right[y, np.clip(x - patches(3, 7, telling), 0, width - 1)]
    left = left + rng.normal(0, 8, shape) * (rng.random(shape) < 0.1)
    return [np.clip(each, 0, 255).astype(np.uint8) for each in (left, right)]


def host(inputs: Sequence[ArrayOrFile], options: StereoOptions, device: VideoDevice) -> Product:
    footage = read_scenes(inputs, SIDES, options)
    name, first = disparity.read_pair(footage.first, options.input_bits)
    implied = {"with_confidence": True} if options.confidence else {}
    turned = partial(_turned, device.requested.transposed)
    p: StereoParameters = device.configure(
        turned(first[0]), name, color=disparity.color_of(first), **implied
    )
    if options.confidence and not p.with_confidence:
        raise InputError("--confidence needs a core --with-confidence; turn that on")
    _check_format(options.output, p)
    truth = disparity.read_truth(options, footage, first[0], name)
    rig = options.rig(first[0], p.geometry)
    searched = range(p.min_disparity, p.min_disparity + p.disparities)
    views = p.views if p.calibration else None
    sources = source_map(p) if options.cloud and p.mapped else None
    device.advise(views.notes if views else ())

    def pairs() -> Iterator[tuple[tuple[Scene, Array], list[Array]]]:
        for scene in footage:
            _, images = disparity.read_pair(scene, options.input_bits)
            images = [*map(turned, images)]
            yield (scene, images[0]), [with_channels(each, CHANNELS[p.color]) for each in images]

    def products() -> Products:
        for (scene, left), [given] in device.streaming(pairs(), footage.still):
            frame = turned(given)
            raw, measured = frame[..., 0].astype(np.int16), frame[..., 1].astype(bool)
            if scene.number == footage.first.number:
                device.advise(diagnosis(first, measured, searched, views, warped=p.mapped))
            if options.cloud:
                left = turned(left if sources is None else remapped(left, sources))
            found = disparity.product(
                options,
                left,
                raw,
                measured,
                truth,
                rig,
                searched=searched,
                steady=not footage.still,
            )
            yield scene, found | _confidence(options, frame) if p.with_confidence else found

    product = gathered(products(), footage, options)
    if "preset" not in device.chosen:
        suggest("no --preset means fast; --preset general is more accurate, in less logic")
    return product | Product(arrays={}, files={}, figures=p.figures | (rig.figures if rig else {}))


def _turned(transposed: bool, image: Array) -> Array:
    """From upright to the way that the core has it, or back."""
    return np.ascontiguousarray(image.swapaxes(0, 1)) if transposed else image


def _confidence(options: StereoOptions, frame: Frame) -> Product:
    confidence, path = frame[..., 2].astype(np.uint8), options.confidence
    files = {path: encode_image(confidence, path.suffix.lower())} if path else {}
    return Product(arrays={"confidence": confidence}, files=files)


def peer(p: StereoParameters) -> Software:
    left, right = stimulus(
        p, np.random.default_rng(1), (p.height, max(p.width, p.disparities + 32))
    )
    return Software("OpenCV's StereoSGBM", partial(peers.sgbm, left, right, p.disparities))


def _check_format(output: Path | None, parameters: StereoParameters) -> None:
    lowest, highest = (
        parameters.min_disparity,
        parameters.min_disparity + parameters.disparities - 1,
    )
    if output and output.suffix.lower() == ".png" and (lowest < 0 or highest * KITTI_SCALE >> 16):
        raise InputError(
            f"{output} can hold disparities from 0 to 255, not {lowest} to {highest}; "
            "use .pfm or .npy"
        )


def _inline(p: StereoParameters, images: Sequence[Any]) -> Any:
    if p.calibration:
        raise DatapathError("inside a kernel, put core('rectify', ...) in front of stereo")
    if p.pixels > 1:
        raise DatapathError(
            f"inside a kernel, stereo takes one pixel at a time; use unroll={p.lanes}"
        )
    return call("stereo", design(p), images)


ENTRY = VideoEntry(
    name="stereo",
    parameters=StereoParameters,
    generate=generate,
    model=model,
    native=lambda p, threads: retuned(design, p).native(threads),
    stimulus=stimulus,
    telling_width=lambda p: abs(p.min_disparity) + p.disparities + 8,
    inputs=SIDES,
    run_options=StereoOptions,
    host=host,
    peer=peer,
    task="stereo",
    throughput=disparity.throughput,
    inline=_inline,
    on_a_monitor=lambda p: (p.min_disparity, p.min_disparity + p.disparities),
    as_built=as_built,
    made_to_size=lambda p: bool(p.calibration),
)
