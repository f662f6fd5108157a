"""Routes each kernel of `ad-census` at full size, and runs it on a strip of that."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.ad_census_sweeps import PAPER
from benchmarks.record import FULL_HD, routed, save, timed
from rasterloom.catalogue import find
from rasterloom.gen.cores.ad_census import KERNELS
from rasterloom.gen.cores.ad_census.parameters import PIXEL
from rasterloom.sim.golden.ad_census.kernels import channels

ROUTED = (*((kernel, 8) for kernel in KERNELS), ("hor-diff", 16), ("ad-census", 2))
STRIP = {"disparities": 256, "height": 6, "width": 1920}


def on_a_strip(kernel: str, work: Path) -> dict[str, Any]:
    entry, rng = find(kernel), np.random.default_rng(1)
    parameters, files = entry.parameters(), [f"{name}.npy" for name in entry.inputs]
    for file, buffer in zip(files, entry.operands(parameters), strict=True):
        array = entry.scenery(parameters, buffer, buffer.shape(*STRIP.values()), rng)
        is_image = buffer.element == PIXEL
        np.save(work / file, np.dstack(channels(array)).astype(np.uint8) if is_image else array)
    flags = ("--disparities", 256, "--unroll", PAPER[kernel].unroll if kernel in PAPER else 4)
    ran = timed("run", kernel, *files, *flags, "-o", "o.npy", cwd=work)
    if not ran.answer["matches_model"]:
        raise SystemExit(f"`{ran.command}` went wrong: {ran.answer['mismatch']}")
    return {"command": ran.command, "cycles": ran.answer["cycles"]}


def main() -> None:
    size = (*FULL_HD, "--disparities", 256)
    routes = [{"core": c, "unroll": n, **routed(c, *size, "--unroll", n)} for c, n in ROUTED]
    with tempfile.TemporaryDirectory() as name:
        strips = {kernel: on_a_strip(kernel, Path(name)) for kernel in KERNELS}
    save("ad_census_kernels", {"routed": routes, "strips": strips})


if __name__ == "__main__":
    main()
