"""Stream components joined end to end."""

from collections.abc import Mapping
from functools import reduce
from itertools import pairwise
from operator import and_
from typing import Any

from amaranth.hdl import Module
from amaranth.lib import data, wiring

from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.latency import Latency, Rate


def output_of(stage: Any) -> Any:
    """The layout that the stage after `stage` must take."""
    return stage.o.payload.shape()


class Chain(StreamBlock):
    """Connects each stage's `o` to the next one's `i`, and hands `settings` to those that ask."""

    def __init__(self, stages: Mapping[str, Any], *, settings: data.StructLayout) -> None:
        self.stages = stages
        ordered = list(stages.values())
        self.latency = sum((stage.latency for stage in ordered), Latency())
        self.rate = reduce(and_, (each.rate for each in ordered if hasattr(each, "rate")), Rate())
        super().__init__(ordered[0].i.payload.shape(), output_of(ordered[-1]), settings)

    def leaves(self) -> list[Any]:
        """Its stages in order, with those of any chains among them."""
        return [
            x for s in self.stages.values() for x in (s.leaves() if isinstance(s, Chain) else [s])
        ]

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        for name, stage in self.stages.items():
            m.submodules[name] = stage
            if hasattr(stage, "settings"):
                wanted = self.settings.shape().members.keys() & stage.settings.shape().members
                m.d.comb += [stage.settings[key].eq(self.settings[key]) for key in sorted(wanted)]
        stages = list(self.stages.values())
        wiring.connect(m, wiring.flipped(self.i), stages[0].i)
        for producer, consumer in pairwise(stages):
            wiring.connect(m, producer.o, consumer.i)
        wiring.connect(m, stages[-1].o, wiring.flipped(self.o))
        return m
