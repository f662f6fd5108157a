"""`flow`: optical flow, by least squares at one scale or on a pyramid, or by total variation."""

from dataclasses import replace
from typing import Any

from rasterloom.gen.core import VideoCore
from rasterloom.gen.cores.flow import equations
from rasterloom.gen.cores.flow.parameters import PIXEL_BITS, FlowParameters
from rasterloom.gen.cores.flow.variational import variational
from rasterloom.gen.lang import Type, u8
from rasterloom.gen.lang.design import Design
from rasterloom.hdl.axi.settings import settings_layout
from rasterloom.hdl.memory import History
from rasterloom.hdl.video import VideoPort, pixel_of
from rasterloom.hdl.video.shell import joined

KERNELS = {
    "tensor": equations.tensor,
    "ridge": equations.ridge,
    "pyramid": equations.pyramid,
    "variational": variational,
}


def generate(p: FlowParameters) -> VideoCore:
    settings, engine = p.settings(), design(p)
    earlier = p.earlier_frames and p.earlier_frames * p.frame_plane.beats()
    memory = engine.off_chip(first=earlier)
    stages: dict[str, Any] = {p.method: engine.circuit(settings, memory)}
    facts: dict[str, Any] = {"inputs": engine.inputs, "waits_for_enable": p.wait_for_enable}
    if p.earlier_frames:
        inputs = (VideoPort("frame", "s_axis", u8.channels, p.unroll),)
        history = History(
            replace(p.frame_plane, pixel=pixel_of(joined(inputs))),
            joined(engine.inputs),
            count=p.earlier_frames,
            settings=settings_layout(settings),
        )
        stages = {"history": history, **stages}
        facts |= {"inputs": inputs, "bus": p.bus, "store_bytes": earlier * p.bus.beat_bytes}
        facts["stores"] = (history,)
    if memory:
        stores = (*facts.get("stores", ()), *memory.stores)
        facts |= memory.facts(stages[p.method].rate) | {"stores": stores}
    outputs = (replace(engine.outputs[0], prefix="m_axis"),)
    return VideoCore.of("flow", p, stages, outputs=outputs, **facts)


def design(p: FlowParameters) -> Design:
    """Of frames side by side."""
    names = tuple(f"frame{n}" for n in range(p.frames))
    types = {"frames": Type(PIXEL_BITS, shape=(p.frames,), names=names)}
    return Design(p, types, lambda given: {"flow": KERNELS[p.method](p, given["frames"])})
