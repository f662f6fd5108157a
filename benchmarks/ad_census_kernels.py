"""Routes each kernel of `ad-census` at full size, and runs it on a strip of that."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np

from benchmarks.ad_census_sweeps import PAPER
from benchmarks.ledger import Figure, routed
from benchmarks.record import FULL_HD, simulated, workspace
from rasterloom.catalogue import find
from rasterloom.cores.ad_census.models import PIXEL
from rasterloom.gen.cores.ad_census import KERNELS
from rasterloom.gen.job.core import JobCore
from rasterloom.gen.model.cycles import MEMORIES, duration
from rasterloom.jobs.entry import JobEntry
from rasterloom.sim.golden.ad_census.kernels import channels

ROUTED = (*((kernel, 8) for kernel in KERNELS), ("hor-diff", 16))
STRIP = {"disparities": 256, "height": 6, "width": 1920}


def on_a_strip(kernel: str, design: str) -> dict[str, Any]:
    entry, rng = find(kernel), np.random.default_rng(1)
    parameters, files = entry.parameters(), [f"{name}.npy" for name in entry.inputs]
    with workspace() as work:
        for file, buffer in zip(files, entry.operands(parameters), strict=True):
            array = entry.stimulus(parameters, buffer, buffer.shape(*STRIP.values()), rng)
            is_image = buffer.element == PIXEL
            np.save(work / file, np.dstack(channels(array)).astype(np.uint8) if is_image else array)
        ran = simulated(f"{design} {' '.join(files)} -o o.npy", cwd=work)
    return {"command": ran.command, "cycles": ran.answer["cycles"]}


def frame(flags: str) -> dict[str, Any]:
    """The model's cycles for each kernel, with the paper's memory."""
    entry, (unroll, aggregation) = find("ad-census"), flags.split()[1::2]
    given = {"width": 1920, "height": 1080, "disparities": 256, "aggregation": aggregation}
    core = entry.core(entry.parameters.resolve({**given, "unroll": int(unroll)}))
    assert isinstance(entry, JobEntry)
    assert isinstance(core, JobCore)
    spent = Counter[str]()
    for job, count in Counter(entry.jobs(core.parameters)).items():
        spent[job.kernel.family] += count * duration(core, job, MEMORIES["paper"]).cycles
    return {"cycles": dict(spent), "clock": core.parameters.clock}


def strip(kernel: str) -> Figure:
    design = f"{kernel} --disparities 256 --unroll {PAPER[kernel].unroll if kernel in PAPER else 4}"
    # `run` rounds the width up to a power of two.
    return Figure("strips", kernel, partial(on_a_strip, kernel, design), [f"{design} --width 2048"])


FIGURES = (
    *(
        routed("routed", f"{core} {n}", f"{core} {FULL_HD} --disparities 256 --unroll {n}")
        for core, n in ROUTED
    ),
    routed("routed", "ad-census 4", f"ad-census {FULL_HD} --disparities 256 --unroll 4 --seed 2"),
    *map(strip, KERNELS),
    *(
        Figure(
            "frame", each, partial(frame, each), [f"ad-census {FULL_HD} --disparities 256 {each}"]
        )
        for each in ("--unroll 4 --aggregation separate", "--unroll 4 --aggregation fused")
    ),
)
