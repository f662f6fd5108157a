"""Turns an Amaranth component into one self-contained Verilog-2005 file."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from amaranth.hdl import (
    Cat,
    ClockSignal,
    Const,
    Fragment,
    Instance,
    IOPort,
    ResetSignal,
    Signal,
    Value,
)
from amaranth.lib.wiring import In

from rasterloom.gen.export.cells import Cells, ir, outputs
from rasterloom.gen.export.expressions import Wire
from rasterloom.gen.export.hierarchy import hierarchy
from rasterloom.gen.export.module import ModuleWriter, Written
from rasterloom.gen.export.names import Names
from rasterloom.gen.export.templates import TEMPLATES

_CLOCK = re.compile(r"(\w+_)?(clk|rst)")


@dataclass(frozen=True)
class Verilog:
    """`text` names source files without their folders. `sources` has those, by each wire's path.

    `owners` has what each wire's cells are charged to, unless that is left to its readers.
    """

    text: str
    sources: dict[str, str]
    owners: Mapping[str, str] = field(default_factory=dict)


class Hardware:
    """The Amaranth platform for export. Blocks leave their assertions out when they see one.

    Attributes:
        modules: by name. No top's has a double underscore, so two cores' modules cannot clash.
    """

    def __init__(self, top: str) -> None:
        self._top, self._names = top, Names()
        self._by_text: dict[str, str] = {}
        self.modules: dict[str, Written] = {}
        self._templates = {
            name: self._define(name, Written(text, [], {*re.findall(r"\w+", text)}, {}, []))
            for name, text in TEMPLATES.items()
        }

    def _define(self, wish: str, module: Written) -> str:
        """Identical modules are one."""
        if module.text not in self._by_text:
            name = f"{self._top}__" + self._names.fresh(re.sub(r"_\d+$", "", wish))
            self._by_text[module.text], self.modules[name] = name, module
        return self._by_text[module.text]

    def get_replica(self, replica: Any) -> Any:
        clock = {"i_clk": ClockSignal(), "i_rst": ResetSignal()}
        kind = self._templates["kept_flip_flop"]
        return Instance(kind, **clock, i_i=replica.i, o_o=replica.o, src_loc=replica.o.src_loc)

    def get_repeated(self, name: str, component: Any) -> Callable[..., Any]:
        """Writes `component` once. The result makes an instance from a value for each port."""
        module = self._write(self.prepare(component, name), spare_inputs=False)
        kind, clock = self._define(name, module), {"clk": ClockSignal(), "rst": ResetSignal()}
        members = component.signature.members

        def instance(**ports: Any) -> Any:
            pins, given = [], clock | ports
            for way, wire in module.ports:
                pin, width = wire.name.strip("\\ "), len(wire.nets)
                value = Value.cast(given[pin] if pin in given else members[pin].init or 0)
                if way == "input" and len(value) != width:  # resized as by an assignment
                    fill = value[-1] if value.shape().signed else Const(0)
                    value = Cat(value, fill.replicate(max(width - len(value), 0)))[:width]
                elif way == "output" and pin not in given:
                    value = Signal(width)
                pins.append((way[0], pin, value))
            return Instance(kind, *pins, src_loc_at=1)

        return instance

    def get_memory(self, memory: Any) -> Any:
        """Amaranth would list a zero for every bit of a RAM, which is slow to make and to read."""
        if not memory.write_ports:
            return memory.elaborate(None)
        [writer], [reader] = memory.write_ports, memory.read_ports
        clocks, kind = {"clk": writer.domain}, "ram_1w1r"
        if reader.domain != writer.domain:
            clocks, kind = clocks | {"read_clk": reader.domain}, "ram_crossing"
        return Instance(
            self._templates[kind],
            p_WIDTH=len(reader.data),
            p_DEPTH=memory.depth,
            p_ADDRESS_BITS=len(reader.addr),
            **{f"i_{pin}": ClockSignal(domain) for pin, domain in clocks.items()},
            i_write=writer.en,
            i_write_address=writer.addr,
            i_write_data=writer.data,
            i_read=reader.en,
            i_read_address=reader.addr,
            o_read_data=reader.data,
            src_loc=memory.src_loc,
        )

    def prepare(self, component: Any, name: str) -> Any:
        """Amaranth's elaborated design."""
        ways = ir.PortDirection
        ports = {
            "__".join(map(str, path)): (
                Value.cast(value),
                ways.Input if m.flow == In else ways.Output,
            )
            for path, m, value in component.signature.flatten(component)
        }
        return Fragment.get(component, self).prepare(ports, hierarchy=(name,))

    def _write(self, design: Any, *, spare_inputs: bool) -> Written:
        """An input that nothing reads is a port only with `spare_inputs`."""
        cells = Cells(design)
        top, ports = hierarchy(design, cells), []
        for name, port, way in design.ports:
            if isinstance(port, IOPort):
                ports.append(_pad(name, port, cells.netlist))
                continue
            nets = cells.nets(port)
            if nets and (way.value == "output" or spare_inputs or not cells.live.isdisjoint(nets)):
                title = top.titles.get(port.duid, "")
                ports.append((way.value, Wire(name, nets, port.src_loc, title=title)))
        # Amaranth adds the clocks and resets last, and in no fixed order.
        ports.sort(key=lambda p: (0, p[1].name) if _CLOCK.fullmatch(p[1].name) else (1, ""))
        return ModuleWriter(top, cells, self._define, self.modules, ports).write()

    def file(self, design: Any) -> Verilog:
        """The top, and after it every module that is in use."""
        top = self._write(design, spare_inputs=True)
        used = {self._top: top}
        pending = top.instantiates[::-1]
        while pending:
            if (name := pending.pop()) in self.modules and name not in used:
                used[name] = self.modules[name]
                pending += used[name].instantiates[::-1]
        text = "".join(f"\nmodule {name}{m.text}" for name, m in used.items())
        return Verilog(text, top.sources, top.owners)


def _pad(name: str, port: Any, netlist: Any) -> tuple[str, Wire]:
    number = netlist.io_ports.index(port)
    ways = {
        way.value for cell in netlist.cells for net, way in cell.io_nets() if net.port == number
    }
    nets = tuple(~net for net in outputs(number, 0, len(port)))
    return ways.pop() if len(ways) == 1 else "inout", Wire(name, nets, port.src_loc, 0, port.attrs)


def to_verilog(component: Any, top: str) -> Verilog:
    """The Verilog for `component`, whose ports keep their names, as the module `top`."""
    hardware = Hardware(top)
    return hardware.file(hardware.prepare(component, top))
