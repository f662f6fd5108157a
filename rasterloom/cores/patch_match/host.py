"""Sends two frames' patches through the core, and lists the matches."""

from collections.abc import Sequence

import numpy as np

from rasterloom.cores.patch_match.inputs import DRAWN, PatchOptions, read_patches
from rasterloom.entry import Product
from rasterloom.gen.cores.patch_match import INPUTS, PatchParameters
from rasterloom.gen.cores.patch_match.array import NO_MATCH
from rasterloom.gen.errors import InputError
from rasterloom.sim.beats import Frame
from rasterloom.sim.formats.images import Array, ArrayOrFile, encode_image
from rasterloom.sim.formats.matrices import encode_table
from rasterloom.sim.formats.points import draw_matches
from rasterloom.video import VideoDevice


def to_frame(pixels: Array, points: Array | None, slots: int) -> Frame:
    """A line for each patch, and then lines of zeros. A row has its pixels, x, y and `valid`."""
    count, side, _ = pixels.shape
    frame = np.zeros((slots, side, side + 3), np.int64)
    frame[:count, :, :side], frame[:count, :, -1] = pixels, 1
    if points is not None:
        frame[:count, :, side:-1] = np.floor(points + 0.5)[:, None]
    return frame


def host(inputs: Sequence[ArrayOrFile], options: PatchOptions, device: VideoDevice) -> Product:
    if options.ratio < 1 and device.requested.report == "pairs":
        raise InputError("--report pairs has no runner-up; leave --ratio out")
    first, second = sets = read_patches(inputs, options, device.chosen)
    counts, frozen = [len(each.pixels) for each in sets], device.requested.control == "none"
    slots = max(*counts, device.requested.patches if frozen else 1)
    p: PatchParameters = device.configure(np.empty((slots, first.pixels.shape[1])), "the patches")
    [results] = device.process([to_frame(each.pixels, each.points, slots) for each in sets])

    found, columns = _matches(p, results, options.ratio), {}
    for n, (each, indices) in enumerate(zip(sets, found["indices"].T, strict=True)):
        if each.points is None:
            columns[f"index{n}"] = indices
        else:
            columns[f"x{n}"], columns[f"y{n}"] = each.points[indices].T
    columns |= {"angle": np.array(p.degrees)[found.pop("angle")], "score": found.pop("score")}
    table, files = np.column_stack([*columns.values()]), {}
    if options.output:
        files[options.output] = encode_table([*columns], table, options.output.suffix.lower())
    if options.preview and first.picture is not None and second.picture is not None:
        picture = draw_matches(first.picture, second.picture, table[:DRAWN, :5])
        files[options.preview] = encode_image(picture, options.preview.suffix.lower())
    figures = {f"{role}_patches": count for role, count in zip(INPUTS, counts, strict=True)}
    return Product(
        arrays={"matches": table, **found}, files=files, figures={**figures, "matches": len(table)}
    )


def _matches(p: PatchParameters, results: Frame, ratio: float) -> dict[str, Array]:
    """Best first; among equals, in the order in which they came out."""
    kept = results[..., 0] != NO_MATCH
    if p.report == "best":
        kept &= results[..., 0] <= ratio * results[..., 1]
    rows, columns = np.nonzero(kept)
    order = np.argsort(results[rows, columns, 0], kind="stable")
    rows, columns = rows[order], columns[order]
    if p.report == "pairs":
        score, angle = results[rows, columns].T
        return {"indices": np.column_stack([rows, columns]), "score": score, "angle": angle}
    score, runner_up, match, angle = results[rows, columns].T
    indices = np.column_stack([columns, match])
    return {"indices": indices, "score": score, "angle": angle, "runner_up": runner_up}
