"""Cores that work from memory to memory, one job for each `start`.

                  +--> walker --> Reader --+                   +--> Writer <-- walker
    registers ----+--> walker --> Reader --+--> datapath ------+
                  +--> schedule -----------+

A `Pass` describes one job: a nest of loops, the operands that it moves, and what it computes at
each step. The walkers, the schedule and the datapath are all pipelines traced from that. Each
counts the loops for itself, so reads can run far ahead of writes.
"""

from rasterloom.hdl.job.engine import Engine
from rasterloom.hdl.job.loops import Step, after, count, since
from rasterloom.hdl.job.passes import Buffer, Lanes, Pass, Place, pieces
from rasterloom.hdl.job.rows import LaneStore
from rasterloom.hdl.job.shell import JOB_STATUS, JobShell

__all__ = [
    "JOB_STATUS",
    "Buffer",
    "Engine",
    "JobShell",
    "LaneStore",
    "Lanes",
    "Pass",
    "Place",
    "Step",
    "after",
    "count",
    "pieces",
    "since",
]
