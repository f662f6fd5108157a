"""A Tcl script for Vivado, which puts a core into a Zynq's block design with DMA."""

from typing import Any, NamedTuple

from rasterloom.gen.core import Core
from rasterloom.gen.export.drivers import SYSTEMS
from rasterloom.gen.export.jinja import rendered
from rasterloom.gen.targets import TARGETS
from rasterloom.hdl.axi.settings import address_bits
from rasterloom.hdl.memory import MEMORY_PREFIX
from rasterloom.hdl.video import VideoPort

_WIDEST_STREAM = 1024
_LEAST_MEMORY_BITS = 64  # a Zynq 7000's HP port
_LENGTH_BITS = 26  # the most that AXI DMA has: transfers of up to 64 MiB
_MOST_BUSES = 16  # of a SmartConnect, on each side
_MOST_INTERRUPTS = {"xc7": 16, "xcup": 8}


class _Dma(NamedTuple):
    """One of AMD's engines, with only the `channel` for one port."""

    name: str
    kind: str
    channel: str
    settings: dict[str, int]
    stream: tuple[str, str]
    clocks: list[str]


def _dma(port: VideoPort, *, is_input: bool) -> _Dma:
    """AXI VDMA for lines that `tlast` ends, and AXI DMA for anything else."""
    name, channel = f"dma_{port.prefix}", "mm2s" if is_input else "s2mm"
    side, is_video = "m" if is_input else "s", port.has_user and not (port.limit or port.per_frame)
    settings = {"c_include_mm2s": int(is_input), "c_include_s2mm": int(not is_input)}
    clocks = ["s_axi_lite_aclk", f"m_axi_{channel}_aclk"]
    if is_video:  # Frames start at `tuser`, and the reader runs free.
        settings |= {"c_num_fstores": 1, f"c_use_{channel}_fsync": 0 if is_input else 2}
        clocks.append(f"{side}_axis_{channel}_aclk")
    else:
        settings |= {"c_include_sg": 0, "c_sg_length_width": _LENGTH_BITS}
    settings[f"c_m_axi_{channel}_data_width"] = max(
        1 << (port.data_bits - 1).bit_length(), _LEAST_MEMORY_BITS
    )
    if is_input:  # The writer takes its width from the stream.
        settings["c_m_axis_mm2s_tdata_width"] = port.data_bits
    ends = f"{name}/{side.upper()}_AXIS_{channel.upper()}", f"core/{port.prefix}"
    stream, kind = ends if is_input else ends[::-1], "axi_vdma" if is_video else "axi_dma"
    return _Dma(name, kind, channel, settings, stream, [f"{name}/{each}" for each in clocks])


def block_design(core: Core) -> str:
    """For a Zynq 7000, unless the core's target is a Zynq UltraScale+."""
    p, (inputs, outputs) = core.parameters, core.streams
    family = "xcup" if TARGETS[p.target].family == "xcup" else "xc7"
    dmas = [_dma(each, is_input=True) for each in inputs]
    dmas += [_dma(each, is_input=False) for each in outputs]
    facts: dict[str, Any] = {
        "slaves": ["core/s_axil"] * bool(core.registers) + [f"{e.name}/S_AXI_LITE" for e in dmas],
        "masters": [f"core/{MEMORY_PREFIX}"] * bool(core.memory_bus)
        + [f"{each.name}/M_AXI_{each.channel.upper()}" for each in dmas],
        "interrupts": ["core/irq", *(f"{each.name}/{each.channel}_introut" for each in dmas)],
        "span": 1 << address_bits([*core.registers.values()]) if core.registers else 0,
        "base": SYSTEMS[family].base,
        "refusal": "",
    }
    if len(dmas) >= min(_MOST_BUSES, _MOST_INTERRUPTS[family]):
        facts["refusal"] = "this core has too many streams for a DMA each; use --io memory"
    for port, dma in reversed([*zip((*inputs, *outputs), dmas, strict=True)]):
        bits = port.data_bits
        if bits > _WIDEST_STREAM or (dma.kind == "axi_dma" and bits.bit_count() > 1):
            typed = "give its samples a type of 8, 16, 32 or 64 bits"
            cure = typed if port.endless else "generate it with --bus-width"
            facts["refusal"] = f"AMD's DMA cannot take the {bits} bits of {port.prefix}; {cure}"
    own = {"top": p.top, "clock": f"{p.clock:g}", "family": family, "dmas": dmas}
    return rendered(__package__, "zynq.tcl", facts | own)
