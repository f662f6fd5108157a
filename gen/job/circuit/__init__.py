"""Cores that work from memory to memory, one job for each `start`.

                  +--> walker --> Reader --+                   +--> Writer <-- walker
    registers ----+--> walker --> Reader --+--> datapath ------+
                  +--> schedule -----------+

A `Nest` describes one job: its loops, the operands that it moves, and what it computes at each
step. The walkers, the schedule and the datapath are all pipelines traced from that. Each counts
the loops for itself, so reads can run far ahead of writes.
"""

from rasterloom.gen.job.circuit.engine import Engine
from rasterloom.gen.job.circuit.loops import Step, pieces
from rasterloom.gen.job.circuit.nest import Buffer, Demand, Nest, Run, Transfers, Trip
from rasterloom.gen.job.circuit.shell import JobShell
