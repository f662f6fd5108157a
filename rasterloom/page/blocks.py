"""A core as the blocks that its stream passes, with the latency of each."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rasterloom.gen.backends.amaranth.pipeline import Pipeline
from rasterloom.gen.core import Core, VideoCore
from rasterloom.gen.job.core import JobCore
from rasterloom.gen.stream_core import StreamCore
from rasterloom.hdl.network import Network
from rasterloom.hdl.stream.chain import Chain
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.stream.shell import StreamShell
from rasterloom.hdl.video.framing import Framer


class Block(NamedTuple):
    """`inner` has the blocks that it wraps."""

    name: str
    kind: str
    note: str = ""
    pipeline: Pipeline | None = None
    inner: tuple["Block", ...] = ()


def routes(core: Core) -> dict[str, list[Block]]:
    """From end to end. A job core has a route for each of its loop nests, by name."""
    if isinstance(core, JobCore):
        return {
            nest.name: [
                Block(", ".join(each.name for each in nest.reads), "from memory"),
                *_blocks("datapath", datapath),
                Block(", ".join(each.name for each in nest.writes), "to memory"),
            ]
            for nest, datapath in zip(core.nests, core.engine.datapaths, strict=True)
        }
    assert isinstance(core, VideoCore)
    first, last = (", ".join(port.name for port in side) for side in (core.inputs, core.outputs))
    framer = Block("framer", "Framer", in_words(Framer.latency))
    if isinstance(core, StreamCore):
        framer = Block("queue", "Queue", in_words(Latency(cycles=StreamShell.LATENCY)))
    return {"": [Block(first, "input"), framer, *_blocks("", core.circuit), Block(last, "output")]}


def datapaths(blocks: Any) -> Iterator[Block]:
    for each in blocks:
        yield from [each] if each.pipeline else datapaths(each.inner)


def in_words(latency: Latency) -> str:
    parts = [f"{n:,} {unit[:-1] if n == 1 else unit}" for unit, n in vars(latency).items() if n]
    return " + ".join(parts) or "no latency"


def _blocks(name: str, stage: Any) -> list[Block]:
    if isinstance(stage, Network):
        return [block for each in stage.blocks.items() for block in _blocks(*each)]
    if isinstance(stage, Chain):
        named = ((f"{name}.{own}".lstrip("."), each) for own, each in stage.stages.items())
        return [block for each in named for block in _blocks(*each)]
    parts = vars(stage).values()
    note = in_words(getattr(stage, "latency", Latency(cycles=1)))
    if isinstance(stage, Pipeline):
        return [Block(name, "Pipeline", note, stage)]
    for queue in (each for each in (stage, *parts) if isinstance(each, Queue)):
        note += f"; queue of {queue.words:,} words of {queue.width:,} bits"
    inner = [b for each in parts if isinstance(each, Chain) for b in _blocks(name, each)]
    return [Block(name, type(stage).__name__, note, inner=tuple(inner))]
