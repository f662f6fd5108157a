"""`flow`: optical flow, by a gradient tensor, by ridge regression, or coarse to fine."""

from dataclasses import replace
from typing import Any

from rasterloom.gen.core import VideoCore
from rasterloom.gen.cores.flow import equations
from rasterloom.gen.cores.flow.layout import PIXEL_BITS
from rasterloom.gen.cores.flow.parameters import FlowParameters
from rasterloom.gen.cores.flow.pyramid import SWITCHES, Pyramid, steps
from rasterloom.gen.lang import Pixels, Type, record, saturate, u8, where
from rasterloom.gen.lang.design import Design
from rasterloom.hdl.axi.settings import Setting, settings_layout
from rasterloom.hdl.memory import History
from rasterloom.hdl.video import VideoPort, pixel_of
from rasterloom.hdl.video.shell import joined

KERNELS = {"tensor": equations.tensor, "ridge": equations.ridge}


def generate(p: FlowParameters) -> VideoCore:
    settings = p.settings()
    layout = settings_layout(settings)
    engine = design(p)
    stage: Any
    if p.method == "pyramid":
        circuit = engine.circuit(_engine_settings(p))
        stage = Pyramid(circuit, steps(p.levels, p.warps), p.layout, settings=layout)
    else:
        stage = engine.circuit(settings)

    stages, inputs = {p.method: stage}, engine.inputs
    if p.earlier_frames:
        inputs = (VideoPort("frame", "s_axis", u8.channels, p.unroll),)
        plane = replace(p.layout.frame, pixel=pixel_of(joined(inputs)))
        history = History(plane, joined(engine.inputs), count=p.earlier_frames, settings=layout)
        stages = {"history": history, **stages}
    facts: dict[str, Any] = {"inputs": inputs, "waits_for_enable": p.wait_for_enable}
    if p.method == "pyramid":
        facts |= {"passes": stage.cycles, "buffered": True}
    if p.uses_memory:
        facts |= {"bus": p.bus, "store_bytes": p.layout.bytes}
    outputs = (replace(engine.outputs[0], prefix="m_axis"),)
    return VideoCore.of("flow", p, stages, outputs=outputs, **facts)


def design(p: FlowParameters) -> Design:
    """Of frames side by side. The pyramid's is one step, which also takes the flow so far."""
    names = tuple(f"frame{n}" for n in range(p.frames))
    types = {"frames": Type(PIXEL_BITS, shape=(p.frames,), names=names)}
    if p.method != "pyramid":
        return Design(p, types, lambda given: {"flow": KERNELS[p.method](p, given["frames"])})
    # The flow is not needed until the warp has all the rows that it can reach.
    late = {"flow": replace(equations.flow_type(p), shape=(2,), names=("u", "v"))}
    return Design(
        p,
        types,
        lambda given: _step(p, **given),
        settings=_engine_settings(p),
        late=late,
        row_skew=p.max_motion + 1,
    )


def _engine_settings(p: FlowParameters) -> list[Setting]:
    """The size changes with the level, even where the core's own is fixed."""
    sides = {"width": p.width, "height": p.height}
    return [
        *(Setting(name, range(1, most + 1), most, name) for name, most in sides.items()),
        *(Setting(name, range(2), 0, help) for name, help in SWITCHES.items()),
    ]


def _step(
    p: FlowParameters,
    frames: Pixels,
    flow: Pixels,
    resumes: Pixels,
    enlarges: Pixels,
    final: Pixels,
    **_: Pixels,
) -> dict[str, Pixels]:
    flow = where(resumes, where(enlarges, saturate(2 * flow, equations.flow_type(p)), flow), 0)
    first, second = equations.smaller(frames)
    return {
        "flow": equations.refine(p, frames, flow, final=final),
        "smaller": record(first=first, second=second),
    }
