"""`trellis`: a Viterbi decoder for a time-varying trellis, with traceback over the whole frame.

    passes -> Throttle -> forward -> Reverse -> Throttle -> backward -> Reverse -> bits

One frame is traced back while the next goes forward.
"""

from functools import partial

from rasterloom.gen.backends.amaranth.pipeline import Pipeline
from rasterloom.gen.core import VideoCore
from rasterloom.gen.cores.radio.trellis.datapaths import backward, forward, framed
from rasterloom.gen.cores.radio.trellis.parameters import TrellisParameters
from rasterloom.gen.cores.radio.trellis.plan import Plan
from rasterloom.gen.errors import InputError
from rasterloom.gen.parameters import technology_for
from rasterloom.gen.passes.multipliers import multiplier_budget
from rasterloom.hdl.stream.chain import output_of
from rasterloom.hdl.stream.latency import Latency, Rate
from rasterloom.hdl.stream.reverse import Reverse
from rasterloom.hdl.stream.throttle import Throttle, slotted
from rasterloom.hdl.video import Channel, VideoPort
from rasterloom.hdl.video.shell import joined

_MOST_WORDS = 1 << 20


@multiplier_budget()
def generate(p: TrellisParameters) -> VideoCore:
    plan, technology = Plan(p), technology_for(p)
    slots, size = plan.slots, p.trellis.dimensions
    if p.passes * len(slots) > _MOST_WORDS:
        raise InputError(
            f"{p.passes:,} passes of {len(slots)} cycles are over {_MOST_WORDS:,} words to trace "
            "back; lower --passes, or raise --unroll"
        )
    soft = tuple(
        Channel(f"stage{n // size}_{n % size}", 8 * n, p.bits, signed=True)
        for n in range(len(plan.stages) * size)
    )
    inputs = (VideoPort("samples", "s_axis", soft),)

    ahead = Pipeline(
        partial(forward, p, plan), slotted(joined(inputs), len(slots)), technology=technology
    )
    choices = Reverse(output_of(ahead), longest=p.passes * len(slots))
    back = Pipeline(
        partial(backward, plan), slotted(output_of(choices), len(slots)), technology=technology
    )
    bits = Reverse(output_of(back), longest=p.passes)
    early = Throttle(
        joined(inputs),
        [s.last for s in slots],
        bubbles=ahead.bubbles(),
        repeat=True,
    )
    late = Throttle(
        output_of(choices),
        [s.fold == 0 for s in reversed(slots)],
        bubbles=back.bubbles(),
        repeat=False,
    )
    stages = {"early": early, "forward": ahead, "choices": choices}
    stages |= {"late": late, "backward": back, "bits": bits}
    stages["edges"] = Pipeline(framed, output_of(bits), technology=technology)

    outputs = (VideoPort("bits", "m_axis", (Channel("bits", 0, p.trellis.bits),)),)
    core = VideoCore.of("trellis", p, stages, inputs=inputs, outputs=outputs)
    core.circuit.rate = Rate(cycles_per_beat=max(early.cycles, late.cycles))
    core.circuit.latency += Latency(rows=2)  # to trace a frame back, and to send it
    return core
