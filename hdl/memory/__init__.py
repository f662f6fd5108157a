"""Off-chip memory: streams to and from AXI4, in long bursts.

    runs --> Bursts --> AR        R --> Queue --> Gearbox --> lanes        a `Reader`
    runs --> Bursts --> AW        W <-- Queue <-- Gearbox <-- lanes        a `Writer`

A `Master` puts any number of both on one port. A burst is asked for only when its queue can see it
through, so no port ever holds up a channel that the others need.

A video core's `FrameStore` stages, such as `History`, move whole frames through the same ports.
"""

from rasterloom.hdl.memory.bus import MEMORY_PREFIX, PAGE_BYTES, MemoryBus
from rasterloom.hdl.memory.frames import FrameReader, FrameWriter, Plane
from rasterloom.hdl.memory.history import History
from rasterloom.hdl.memory.master import JOB_STATUS, MEMORY_FAULTS, Master
from rasterloom.hdl.memory.ports import Format, Reader, Writer
from rasterloom.hdl.memory.store import FrameStore
