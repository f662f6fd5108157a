"""Cores as LiteX modules. docs/litex.md has an SoC that uses one."""

from itertools import count
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from litedram.frontend.axi import LiteDRAMAXI2Native
from litex.gen import LiteXModule
from litex.soc.integration.soc import SoCRegion
from litex.soc.interconnect import axi, stream
from migen import ClockSignal, Instance, ResetSignal, Signal

import rasterloom
from rasterloom.gen.errors import InputError
from rasterloom.gen.export.drivers import LITEX
from rasterloom.gen.export.manifest import read_manifest
from rasterloom.verbs.request import File

__all__ = ["Core", "add_core"]

_MARKS = {"tdata": "data", "tvalid": "valid", "tready": "ready", "tuser": "first", "tlast": "last"}
_CHANNELS = ("aw", "w", "b", "ar", "r")


class Core(LiteXModule):  # type: ignore[misc]
    """`core` in the domain `sys`. Its files go to `folder`, and the Verilog to the `platform`.

    Attributes:
        sink, source: endpoints with `data`; `sink_<name>` or `source_<name>` if there are several.
        bus: the registers, as an `AXILiteInterface`; None if it has none.
        memory: its `AXIInterface` to memory, likewise.
        status, irq: as in the Verilog.
        manifest: the content of its manifest.json.
    """

    def __init__(self, platform: Any, core: Any, folder: File, **parameters: Any) -> None:
        made = rasterloom.generate(core, folder, **parameters)
        platform.add_source(str(Path(folder, f"{made.top}.v")))
        self.manifest = read_manifest(Path(folder, "manifest.json"))
        widths = {port["name"]: port["width"] for port in self.manifest["ports"]}
        self.status, self.irq = Signal(widths["status"]), Signal()
        self.ev = SimpleNamespace(irq=self.irq)  # where an SoC looks for an interrupt
        pins = {"aclk": ClockSignal(), "aresetn": ~ResetSignal()}
        pins |= {"status": self.status, "irq": self.irq}

        for prefix in (each.removesuffix("_tdata") for each in widths if each.endswith("_tdata")):
            endpoint = stream.Endpoint([("data", widths[f"{prefix}_tdata"])])
            is_input = prefix.startswith("s_axis")
            setattr(self, ("sink" if is_input else "source") + prefix[len("s_axis") :], endpoint)
            pins |= {f"{prefix}_{pin}": getattr(endpoint, own) for pin, own in _MARKS.items()}
            if keep := widths.get(f"{prefix}_tkeep"):  # LiteX's streams have only whole words.
                pins[f"{prefix}_tkeep"] = Signal(keep, reset=(1 << keep) - 1 if is_input else 0)

        self.bus = self.memory = None
        if bits := widths.get("s_axil_awaddr"):
            self.bus, self.register_bytes = axi.AXILiteInterface(), 1 << bits
            pins |= _pins("s_axil", self.bus, widths)
        if bits := widths.get("m_axi_awaddr"):
            sizes = {"data_width": widths["m_axi_wdata"], "id_width": widths["m_axi_awid"]}
            self.memory = axi.AXIInterface(address_width=bits, **sizes)
            pins |= _pins("m_axi", self.memory, widths)
        joined = {
            f"{p['direction'][0]}_{p['name']}": pins[p["name"]] for p in self.manifest["ports"]
        }
        self.specials += Instance(made.top, **joined)


def _pins(prefix: str, bus: Any, widths: dict[str, int]) -> dict[str, Any]:
    """Each is as wide as the core has it."""
    return {
        pin: getattr(getattr(bus, channel), field)[:width]
        for pin, width in widths.items()
        for channel in _CHANNELS
        if (field := pin.removeprefix(f"{prefix}_{channel}")) != pin
        and hasattr(getattr(bus, channel), field)
    }


def add_core(soc: Any, name: str, core: Any, folder: File | None = None, **parameters: Any) -> Core:
    """A `Core` as the SoC's attribute `name`, with all but its streams joined up.

    Its registers are the region `name`, where the SoC's `mem_map` says or else at a free place. Its
    interrupt has that name too. Its memory port goes straight to LiteDRAM if the SoC has that, and
    else to the SoC's bus.
    """
    if "top" not in parameters:
        parameters["top"] = name
    module = Core(soc.platform, core, folder or name, **parameters)
    soc.add_module(name=name, module=module)
    if module.bus is not None:
        size = module.register_bytes
        taken = [range(each.origin, each.origin + each.size) for each in soc.bus.regions.values()]
        free = (n for n in count(LITEX.base, size) if not any(_meet(n, size, e) for e in taken))
        region = SoCRegion(origin=soc.mem_map.get(name) or next(free), size=size, cached=False)
        soc.bus.add_slave(name, module.bus, region)
    if soc.irq.enabled:
        soc.irq.add(name, use_loc_if_exists=True)
    if module.memory is not None:
        _give_memory(soc, name, module.memory)
    return module


def _meet(origin: int, size: int, other: range) -> bool:
    return origin < other.stop and other.start < origin + size


def _give_memory(soc: Any, name: str, memory: Any) -> None:
    if not hasattr(soc, "sdram"):
        soc.bus.add_master(name, memory)
        return
    if memory.data_width < (least := soc.sdram.crossbar.controller.data_width):
        raise InputError(
            f"this SoC's DRAM has words of {least} bits; give {name} axi_width={least}"
        )
    port = soc.sdram.crossbar.get_port(data_width=memory.data_width)
    origin = soc.bus.regions["main_ram"].origin
    soc.add_module(f"{name}_memory", LiteDRAMAXI2Native(memory, port, base_address=origin))
