"""Routes a core with several seeds, and pipelines it again until a route meets its clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import floor
from statistics import median
from typing import Any, NamedTuple

from rasterloom.boards.feedback import Feedback
from rasterloom.boards.flow import implement
from rasterloom.boards.report import LatePath, Report
from rasterloom.entry import Entry
from rasterloom.gen.core import Core
from rasterloom.gen.export.verilog import Verilog
from rasterloom.gen.ir.graph import Op
from rasterloom.gen.model.factors import LARGEST_FACTOR, factors_of
from rasterloom.gen.model.technology import is_memory_read
from rasterloom.gen.parameters import Parameters
from rasterloom.gen.passes.retiming import SlowLoopError
from rasterloom.gen.passes.schedule import Schedule, components
from rasterloom.gen.progress import announce
from rasterloom.gen.targets import TARGETS
from rasterloom.verbs.batch import BatchOptions, workers_for

MOST_ATTEMPTS = 5
# The powers of what was learnt to try in turn: if that moves no register, and if a loop refuses it.
_STRONGER, _WEAKER = (1.0, 2.0, 3.0), (0.5, 0.25)


@dataclass(frozen=True)
class Attempt:
    """One circuit, and its report with each seed."""

    core: Core
    verilog: Verilog
    reports: Mapping[int, Report]

    def mhz(self, seed: int) -> float:
        """A seed that could not be placed or routed counts as 0."""
        return self.reports[seed].fmax_mhz or 0

    @property
    def ranked(self) -> list[int]:
        """The seeds, fastest first."""
        return sorted(self.reports, key=self.mhz, reverse=True)

    @property
    def best_mhz(self) -> float:
        return self.mhz(self.ranked[0])

    @property
    def median_mhz(self) -> float:
        return median(map(self.mhz, self.reports))

    def figures(self) -> dict[str, Any]:
        """As `synth` lists it."""
        return {
            "delay_factors": self.core.parameters.delay_factors,
            "fmax_mhz": self.best_mhz or None,
            "logic_cells": self.reports[self.ranked[0]].usage["logic_cells"].used,
        }


class Closure(NamedTuple):
    """All the `attempts` in order. If none met the clock, `obstacle` gives the cause and a cure."""

    attempts: list[Attempt]
    obstacle: str | None


def attempt(
    entry: Entry,
    p: Parameters,
    seeds: Sequence[int],
    *,
    route: bool = True,
    jobs: int | None = None,
    late_paths: bool = False,
) -> Attempt:
    """Synthesise once and, if the design fits, `route` it with each seed in so many `jobs`."""
    core = entry.core(p)
    verilog = entry.verilog(core)
    run = partial(
        implement,
        verilog,
        top=p.top,
        target=TARGETS[p.target],
        clock_mhz=p.clock,
        ports=core.signature,
        late_paths=late_paths,
    )
    alone = len(seeds) == 1
    first = run(route=route and alone, seed=seeds[0])
    if alone or not route or first.obstacle:
        return Attempt(core, verilog, {seeds[0]: first})
    announce(f"Placing and routing with {len(seeds)} seeds")
    with workers_for(BatchOptions(jobs=jobs), len(seeds)) as workers:
        pending = {seed: workers.submit(run, route=True, seed=seed) for seed in seeds}
        return Attempt(core, verilog, {seed: each.result() for seed, each in pending.items()})


def close(entry: Entry, p: Parameters, seeds: Sequence[int], jobs: int | None) -> Closure:
    """Raise `p.delay_factors` by what each route shows, until some seed meets the clock."""
    attempts: list[Attempt] = []
    while True:
        attempts.append(last := attempt(entry, p, seeds, jobs=jobs, late_paths=True))
        report = last.reports[last.ranked[0]]
        if report.unrouted:
            return Closure(attempts, "the next schedule could not be routed; use more --seeds")
        if report.obstacle:
            return Closure(attempts, "with more registers it does not fit; use a larger --target")
        if not report.late:
            return Closure(attempts, None)
        lower = f"use --clock {floor(max(each.best_mhz for each in attempts))} or more --seeds"
        if len(attempts) == MOST_ATTEMPTS:
            return Closure(attempts, f"that is the best of {MOST_ATTEMPTS} schedules; {lower}")

        schedules = last.core.schedules
        feedback, worst = Feedback(schedules), next(iter(report.late_paths), LatePath(0, ()))
        paths = [path for each in last.reports.values() for path in each.late_paths]
        if not feedback.chain(worst) or not (
            better := _rescheduled(entry, p, feedback.steps(paths), schedules)
        ):
            return Closure(attempts, _incurable(feedback, worst, lower))
        announce(f"{last.best_mhz:.1f} MHz; trying --delay-factors {better.delay_factors}")
        p = better


def _rescheduled(
    entry: Entry, p: Parameters, steps: Mapping[str, float], before: list[Schedule]
) -> Parameters | None:
    """`p` with its factors raised by `steps`, or about that. None if no register will move."""

    def placement(schedules: list[Schedule]) -> Any:
        return [[(each.stage[n], each.latency[n]) for n in each.nodes] for each in schedules]

    old, powers = factors_of(p.delay_factors), [*_STRONGER]
    while powers:
        power = powers.pop(0)
        raised = {n: min(old.get(n, 1) * step**power, LARGEST_FACTOR) for n, step in steps.items()}
        new = replace(p, delay_factors=old | raised)  # type: ignore[arg-type]
        try:
            if placement(entry.core(new).schedules) != placement(before):
                return new
        except SlowLoopError:
            powers = [*_WEAKER] if power == 1 else powers if power < 1 else []
    return None


def _incurable(feedback: Feedback, path: LatePath, lower: str) -> str:
    if not (chain := feedback.chain(path)):
        at = f" ({path.sources[-1]})" if path.sources else ""
        return (
            f"the slowest path is in the shell or its control{at}, which is not scheduled; "
            f"{lower}, or a faster --target"
        )
    nodes, where = chain.nodes, chain.nodes[0].source
    if any(len(unit) > 1 and nodes[0] in unit for unit in components(chain.schedule.nodes)):
        return (
            f"the slowest path is in the loop through {where}, which has no cycle to spare; "
            f"{lower}, or give the loop a longer distance or less to do"
        )
    if any(is_memory_read(node) or node.op is Op.WRITE for node in nodes):
        return f"the slowest path is at a block RAM for {where}; {lower}, or a faster --target"
    return (
        f"the slowest path is one operation at {where}, which no register can split; "
        f"{lower}, or narrow its operands"
    )
