"""The catalogue entry of `patch-match`."""

from collections.abc import Sequence

import numpy as np

from rasterloom.cores.patch_match.host import host, to_frame
from rasterloom.cores.patch_match.inputs import PatchOptions
from rasterloom.gen.cores.patch_match import INPUTS, PatchParameters, generate
from rasterloom.gen.parameters import LARGEST_SIDE
from rasterloom.sim.beats import Frame
from rasterloom.sim.golden import patch_match as golden
from rasterloom.video import VideoEntry


def model(p: PatchParameters, frames: Sequence[Frame]) -> list[Frame]:
    first, second = (frame[..., : p.patch] for frame in frames)
    here, there = (frame[:, -1, p.patch :].astype(np.int64) for frame in frames)
    scores, angles = golden.differences(first, second, p.degrees, circle=p.mask == "circle")
    scores = golden.displaced(scores, here[:, :2], there[:, :2], weight=p.weight, radius=p.radius)
    scores[(here[:, 2:] & there[:, 2]) == 0] = golden.NO_MATCH
    angles[scores == golden.NO_MATCH] = 0
    if p.report == "best":
        return [golden.best(scores, angles)[None]]
    return [np.dstack([scores, angles])]


def stimulus(p: PatchParameters, rng: np.random.Generator, size: tuple[int, int]) -> list[Frame]:
    """Patches that turn and move, some of them twice over. A few slots are empty."""
    count, side = size
    first = rng.integers(1 << p.bits, size=(count, side, side))
    turned = np.array([golden.rotated(first, degrees)[0] for degrees in p.degrees])
    second = turned[rng.integers(len(turned), size=count), rng.integers(count, size=count)]
    frames = []
    for pixels in (first, second):
        points = rng.integers(min(p.radius + 2, LARGEST_SIDE), size=(count, 2))
        frames.append(to_frame(pixels, points, count))
        frames[-1][:, :, -1] = rng.random((count, 1)) > 0.1
    return frames


ENTRY = VideoEntry(
    name="patch-match",
    parameters=PatchParameters,
    generate=generate,
    model=model,
    stimulus=stimulus,
    inputs=INPUTS,
    run_options=PatchOptions,
    host=host,
    throughput=lambda p, fps: {"million_pairs_per_second": p.patches**2 * fps / 1e6},
)
