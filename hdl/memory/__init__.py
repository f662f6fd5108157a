"""Off-chip memory: streams to and from AXI4, in long bursts.

    runs --> Bursts --> AR        R --> Queue --> Gearbox --> lanes        a `Reader`
    runs --> Bursts --> AW        W <-- Queue <-- Gearbox <-- lanes        a `Writer`

A `Master` puts any number of both on one port. A burst is asked for only when its queue can see it
through, so no port ever holds up a channel that the others need.
"""

from rasterloom.hdl.memory.bus import PAGE_BYTES, MemoryBus
from rasterloom.hdl.memory.master import MEMORY_FAULTS, Master
from rasterloom.hdl.memory.ports import Format, Reader, Writer

__all__ = ["MEMORY_FAULTS", "PAGE_BYTES", "Format", "Master", "MemoryBus", "Reader", "Writer"]
