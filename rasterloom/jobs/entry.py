"""What every command does with a core that works from memory to memory."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from rasterloom.entry import Entry, Forecast
from rasterloom.gen.job.circuit import Buffer
from rasterloom.gen.job.core import JobCore
from rasterloom.gen.job.layout import Job, Shape
from rasterloom.gen.model import cycles as performance
from rasterloom.gen.model.cycles import Memory
from rasterloom.jobs.device import (
    LARGEST_VOLUME,
    BoardJobDevice,
    JobDevice,
    Models,
    Plan,
    largest_volume,
)
from rasterloom.jobs.manager import Manager, Planner
from rasterloom.sim import runner
from rasterloom.sim.bench.job_cases import JobStimulus, cases, example
from rasterloom.sim.bench.steps import Case

# Cycles times nests in the module: some minutes of simulation.
_MOST_SIMULATED = 200_000_000


@dataclass(frozen=True, kw_only=True)
class JobEntry(Entry):
    """Its `host` gets a `JobDevice`.

    Attributes:
        operands: given the parameters, a buffer like each of the `inputs`.
        plan: the jobs that make up one frame.
    """

    operands: Callable[[Any], Sequence[Buffer]]
    plan: Plan
    models: Models
    stimulus: JobStimulus

    def device(self, chosen: Mapping[str, Any], *, rtl: bool) -> JobDevice:
        return JobDevice(self, self.models, chosen, rtl=rtl)

    def on_board(self, chosen: Mapping[str, Any], port: str, baud: int) -> JobDevice:
        return BoardJobDevice(self, self.models, chosen, port, baud)

    def bench_size(self, parameters: Any) -> dict[str, int]:
        return {"width": parameters.strip + 3, "height": 6, "disparities": 3}

    def cases(self, core: JobCore, *, seed: int) -> list[Case]:
        return cases(core, self.models, self.stimulus, seed=seed)

    def example(self, core: JobCore) -> Case:
        return example(core, self.models, self.stimulus)

    def forecast(self, core: JobCore, memory: Memory) -> Forecast:
        jobs, clock, bus = self.jobs(core.parameters), core.parameters.clock, core.parameters.bus
        spent: Counter[str] = Counter()
        for job, count in Counter(jobs).items():
            cycles, limit = performance.duration(core, job, memory)
            spent[limit] += count * cycles
        return Forecast(
            cycles=spent.total(),
            latency=spent.total(),
            limited_by=spent.most_common(1)[0][0],
            compute_cycles=sum(performance.compute_cycles(job, bus) for job in jobs),
            bandwidth=max(performance.bandwidth(job, bus, clock) for job in jobs),
            kernel_changes=sum(a.kernel.family != b.kernel.family for a, b in pairwise(jobs)),
        )

    def simulated_cycles(self, core: JobCore, verilog: str, memory: Memory) -> int | None:
        """Time does not depend on data, so each kind of job is run once, on no data."""
        jobs = Counter(self.jobs(core.parameters))
        cycles = sum(performance.duration(core, job, memory).cycles for job in jobs)
        if cycles * len(core.nests) > _MOST_SIMULATED:
            return None
        return sum(n * runner.work(core, verilog, job, memory).cycles for job, n in jobs.items())

    def workload(self, parameters: Any) -> Callable[[], object] | None:
        rng = np.random.default_rng(1)
        if largest_volume(self.jobs(parameters)) > LARGEST_VOLUME:
            return None
        arrays = [
            self.stimulus(parameters, each, shape, rng) for each, shape in self._largest(parameters)
        ]
        model = partial(self.models, parameters)
        return lambda: self.plan(Manager(parameters.nests(), model), parameters, arrays)

    def _largest(self, parameters: Any) -> list[tuple[Buffer, Shape]]:
        job = Job(parameters.nests()[0], parameters.largest)
        return [(each, job.layout(each).shape) for each in self.operands(parameters)]

    def jobs(self, parameters: Any) -> list[Job]:
        """Those of the largest frame."""
        shapes = (shape for _, shape in self._largest(parameters))
        planner = Planner(parameters.nests())
        self.plan(planner, parameters, [np.broadcast_to(0, shape) for shape in shapes])
        return planner.jobs
