"""Measures the kernels of `ad-census`, beside those of Kenter, Schmitz and Plessl."""

import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.record import FULL_HD, ROOT, routed, save, timed
from rasterloom.catalogue import find
from rasterloom.gen.atomic import write_files
from rasterloom.gen.cores.ad_census import KERNELS
from rasterloom.gen.cores.ad_census.parameters import PIXEL
from rasterloom.sim.charts import Panel, encode_chart
from rasterloom.sim.golden.ad_census.kernels import channels


class Published(NamedTuple):
    """From Tables II and IV: the share of 297,600 LUTs, and the time for 1920x1080x256 values."""

    unroll: int
    lut_percent: int
    seconds: float


PAPER = {
    "hor-sum": Published(24, 19, 0.788),
    "ver-sum": Published(24, 21, 0.316),
    "scale": Published(24, 15, 0.471),
    "hor-diff": Published(16, 27, 0.366),
    "ver-diff": Published(24, 40, 0.928),
    "turn": Published(48, 23, 0.696),
    "scan": Published(12, 42, 0.543),
    "scan-avg": Published(12, 25, 0.759),
}
ROUTED = (*((kernel, 8) for kernel in KERNELS), ("hor-diff", 16), ("ad-census", 2))
SWEPT = {"disparities": 8, "height": 192, "width": 1920}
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


def swept(kernel: str, memory: str) -> dict[str, Any]:
    unrolls = "1,4,12,24" + ",48" * (kernel == "turn")
    size = (word for name, value in SWEPT.items() for word in (f"--{name}", value))
    flags = ("--unroll", unrolls, *size, "--control", "none", "--memory", memory)
    ran = timed("sweep", kernel, *flags, cwd=ROOT)
    keys = ("unroll", "logic_cells", "block_rams", "cycles_per_frame", "model_cycles", "limited_by")
    points = [{key: each[key] for key in (*keys, "fps")} for each in ran.answer["points"]]
    return {"command": ran.command, "points": points}


def chart(sweeps: dict[str, dict[str, Any]]) -> bytes:
    def lines(memory: str, key: str, scale: float) -> dict[str, dict[float, float]]:
        return {
            kernel: {point["unroll"]: point[key] * scale for point in each["points"]}
            for kernel, each in sweeps[memory].items()
        }

    values = np.prod([*SWEPT.values()]) / 1e9
    luts = {kernel: (p.unroll, p.lut_percent * 2.976) for kernel, p in PAPER.items()}
    rates = {kernel: (p.unroll, 1920 * 1080 * 256 / p.seconds / 1e9) for kernel, p in PAPER.items()}
    panels = (
        Panel("thousand logic cells", lines("ideal", "logic_cells", 1e-3), luts),
        Panel("billion values a second, ideal memory", lines("ideal", "fps", values)),
        Panel("billion values a second, the paper's memory", lines("paper", "fps", values), rates),
    )
    return encode_chart("Lines: Rasterloom. Stars: the paper.", "unroll factor", panels)


def main() -> None:
    size = (*FULL_HD, "--disparities", 256)
    routes = [{"core": c, "unroll": n, **routed(c, *size, "--unroll", n)} for c, n in ROUTED]
    with tempfile.TemporaryDirectory() as name:
        strips = {kernel: on_a_strip(kernel, Path(name)) for kernel in KERNELS}
    sweeps = {memory: {k: swept(k, memory) for k in PAPER} for memory in ("ideal", "paper")}
    write_files({ROOT / "docs" / "ad-census.png": chart(sweeps)})
    save("ad_census_kernels", {"routed": routes, "strips": strips, "sweeps": sweeps})


if __name__ == "__main__":
    main()
