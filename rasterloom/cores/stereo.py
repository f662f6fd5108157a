"""The catalogue entry of `stereo`, and its host code."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from rasterloom.entry import Device, Entry, Product
from rasterloom.gen.cores.stereo import StereoParameters, generate
from rasterloom.gen.errors import InputError
from rasterloom.gen.kernel.chaining import call
from rasterloom.gen.options import Options, input_file, option, output_file
from rasterloom.sim.beats import Frame
from rasterloom.sim.disparity import (
    KITTI_SCALE,
    accuracy,
    colour_disparity,
    encode_disparity,
    read_disparity,
)
from rasterloom.sim.golden.stereo import Tuning, stereo
from rasterloom.sim.images import (
    PICTURE_SUFFIXES,
    Array,
    ArrayOrFile,
    encode_image,
    name_of,
    read_image,
    read_samples,
    require_same_size,
    with_channels,
)

_CHANNELS = {"grey": 1, "rgb": 3}
_STEPS_A_PIXEL = 16


@dataclass(frozen=True, kw_only=True)
class StereoRunOptions(Options):
    output: Path | None = output_file(
        "the disparities: .pfm and .csv in pixels, .npy times 16, .png times 256 as in KITTI",
        (".pfm", ".npy", ".png", ".csv"),
    )
    preview: Path | None = output_file("a colour picture of them", PICTURE_SUFFIXES)
    mask: Path | None = output_file(
        "which pixels were measured (255, or true in .npy) and not filled",
        (".png", ".pgm", ".tif", ".tiff", ".bmp", ".npy"),
    )
    truth: ArrayOrFile | None = input_file("true disparities, to print the accuracy")
    truth_scale: float | None = option(
        None,
        "the value in --truth that stands for one pixel; 1 for floats and 256 for 16 bits",
        kind=float,
        limits=(0.001, 65536),
    )
    truth_mask: ArrayOrFile | None = input_file("count only the pixels that are white in this")
    input_bits: int | None = option(
        None, "bits in use in 16-bit images; the core gets the top 8", kind=int, limits=(8, 16)
    )


def model(parameters: StereoParameters, frames: Sequence[Frame]) -> list[Frame]:
    tuning = Tuning(**{each.name: getattr(parameters, each.name) for each in fields(Tuning)})
    left, right = frames
    return [np.stack(stereo(left, right, tuning), axis=-1)]


def scenery(
    parameters: StereoParameters, rng: np.random.Generator, size: tuple[int, int]
) -> list[Frame]:
    """Patches of soft texture at several depths, with noise, so that every check sees both ways."""
    height, width = size
    y, x = np.indices(size)

    def patches(tall: int, wide: int, values: Array) -> Array:
        chosen: Array = rng.choice(values, (height // tall + 1, width // wide + 1))
        return chosen[y // tall, x // wide]

    shape = (height, width, _CHANNELS[parameters.color])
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


def host(inputs: Sequence[ArrayOrFile], options: StereoRunOptions, device: Device) -> Product:
    sides = dict(zip(("left", "right"), inputs, strict=True))
    left, right = (read_image(each, side, bits=options.input_bits) for side, each in sides.items())
    name = name_of(sides["left"], "left")
    require_same_size(right, name_of(sides["right"], "right"), left, name)
    color = "rgb" if left.shape[2] == right.shape[2] == _CHANNELS["rgb"] else "grey"
    parameters: StereoParameters = device.configure(left, name, color=color)
    _check_format(options.output, parameters)
    truth = _truth(options, left, name)

    [frame] = device.process(
        [with_channels(each, _CHANNELS[parameters.color]) for each in (left, right)]
    )
    raw, measured = frame[..., 0].astype(np.int16), frame[..., 1].astype(bool)
    answered = measured | (parameters.fill != "none")
    disparity = np.where(answered, raw / _STEPS_A_PIXEL, np.inf).astype(np.float32)

    files = {}
    if path := options.output:
        suffix = path.suffix.lower()
        is_raw = suffix == ".npy"
        files[path] = encode_image(raw, suffix) if is_raw else encode_disparity(disparity, suffix)
    if path := options.preview:
        files[path] = encode_image(colour_disparity(disparity), path.suffix.lower())
    if path := options.mask:
        suffix = path.suffix.lower()
        files[path] = encode_image(
            measured if suffix == ".npy" else measured * np.uint8(255), suffix
        )
    figures = {"measured_percent": 100 * float(measured.mean())}
    return Product(
        arrays={"disparity": disparity, "raw": raw, "measured": measured},
        files=files,
        figures=figures if truth is None else {**figures, **accuracy(disparity, truth)},
    )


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


def _truth(options: StereoRunOptions, left: Array, left_name: str) -> Array | None:
    if options.truth is None:
        if options.truth_mask is not None or options.truth_scale is not None:
            raise InputError("--truth-mask and --truth-scale describe --truth; give that too")
        return None
    name = name_of(options.truth, "truth")
    truth = read_disparity(options.truth, "truth", scale=options.truth_scale)
    require_same_size(truth, name, left, left_name)
    if options.truth_mask is not None:
        mask = read_samples(options.truth_mask, "mask")[..., 0]
        require_same_size(mask, name_of(options.truth_mask, "mask"), left, left_name)
        truth = np.where(mask >= (255 if mask.max() > 1 else 1), truth, np.inf)
    if not np.isfinite(truth).any():
        raise InputError(f"{name} has no known pixel to count; check it and any --truth-mask")
    return truth


def throughput(parameters: StereoParameters, fps: float) -> dict[str, float]:
    """Millions of disparities evaluated each second."""
    return {
        "mde_per_second": parameters.width * parameters.height * parameters.disparities * fps / 1e6
    }


ENTRY = Entry(
    name="stereo",
    summary="disparity from a rectified pair, by streaming semi-global matching",
    parameters=StereoParameters,
    generate=generate,
    model=model,
    scenery=scenery,
    telling_width=lambda p: abs(p.min_disparity) + p.disparities + 8,
    inputs=("left", "right"),
    run_options=StereoRunOptions,
    host=host,
    throughput=throughput,
    inline=lambda parameters, images: call(generate(parameters), model, images),
)
