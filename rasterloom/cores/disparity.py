"""Host code for every core that makes a disparity map of a stereo pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rasterloom.entry import Product
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import Options, input_file, option, output_file
from rasterloom.sim.disparity import accuracy, colour_disparity, encode_disparity, read_disparity
from rasterloom.sim.images import (
    EXACT_SUFFIXES,
    PICTURE_SUFFIXES,
    Array,
    ArrayOrFile,
    encode_image,
    name_of,
    read_image,
    read_samples,
    require_same_size,
)

SIDES = ("left", "right")
_STEPS_A_PIXEL = 16


def input_bits_option() -> Any:
    help = "bits in use in 16-bit images; the core gets the top 8"
    return option(None, help, kind=int, limits=(8, 16))


@dataclass(frozen=True, kw_only=True)
class DisparityOptions(Options):
    output: Path | None = output_file(
        "the disparities: .pfm and .csv in pixels, .npy times 16, .png times 256 as in KITTI",
        (".pfm", ".npy", ".png", ".csv"),
    )
    preview: Path | None = output_file("a colour picture of them", PICTURE_SUFFIXES)
    mask: Path | None = output_file(
        "which pixels were measured (255, or true in .npy) and not filled",
        EXACT_SUFFIXES,
    )
    truth: ArrayOrFile | None = input_file("true disparities, to print the accuracy")
    truth_scale: float | None = option(
        None,
        "the value in --truth that stands for one pixel; 1 for floats and 256 for 16 bits",
        kind=float,
        limits=(0.001, 65536),
    )
    truth_mask: ArrayOrFile | None = input_file("count only the pixels that are white in this")
    input_bits: int | None = input_bits_option()


def read_pair(inputs: Sequence[ArrayOrFile], options: DisparityOptions) -> tuple[str, list[Array]]:
    """What to call the left image, and both images."""
    left, right = (
        read_image(each, side, bits=options.input_bits)
        for each, side in zip(inputs, SIDES, strict=True)
    )
    left_name, right_name = map(name_of, inputs, SIDES)
    require_same_size(right, right_name, left, left_name)
    return left_name, [left, right]


def read_truth(options: DisparityOptions, left: Array, left_name: str) -> Array | None:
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


def product(
    options: DisparityOptions,
    raw: Array,
    measured: Array,
    truth: Array | None,
    *,
    filled: bool = True,
) -> Product:
    """From disparities in sixteenths. Unless `filled`, only the `measured` ones count."""
    disparity = np.where(measured | filled, raw / _STEPS_A_PIXEL, np.inf).astype(np.float32)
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


def throughput(parameters: Any, fps: float) -> dict[str, float]:
    """Millions of disparities evaluated each second."""
    return {
        "mde_per_second": parameters.width * parameters.height * parameters.disparities * fps / 1e6
    }
