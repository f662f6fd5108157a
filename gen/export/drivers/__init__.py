"""Software for a core's host: drivers in C and in Python, and a device-tree fragment."""

from importlib import resources
from pprint import pformat
from typing import Any, NamedTuple

from rasterloom.gen.core import Core
from rasterloom.gen.export.drivers.buffers import buffers_of
from rasterloom.gen.export.jinja import rendered
from rasterloom.gen.export.manifest import manifest
from rasterloom.gen.targets import TARGETS
from rasterloom.hdl.axi.settings import address_bits

_FOR_PYTHON = ("top", "registers", "status", "streams", "sides", "memory", "rectification")
_C_WORDS = """
    alignas alignof and asm auto bitand bitor bool break case catch char class compl concept const
    constexpr continue default delete do double else enum explicit export extern false float for
    friend goto if inline int long mutable namespace new not nullptr operator or private protected
    public register requires restrict return short signed sizeof static struct switch template
    this throw true try typedef typeid typename typeof union unsigned using virtual void volatile
    while xor
"""


class _System(NamedTuple):
    """Where a processor usually finds the first block in its logic.

    Attributes:
        cells: the 32-bit words of an address or a size in its tree.
    """

    name: str
    base: int
    cells: int
    controller: str
    interrupt: str


SYSTEMS = {
    "xc7": _System("a Zynq 7000, on M_AXI_GP0 and IRQ_F2P[0]", 0x43C0_0000, 1, "intc", "0 29 4"),
    "xcup": _System("a Zynq MPSoC, on HPM0_FPD and pl_ps_irq0[0]", 0xA000_0000, 2, "gic", "0 89 4"),
}
LITEX = _System("a LiteX SoC; take both from its csr.json", 0x9000_0000, 1, "intc0", "16")


def driver_names(top: str) -> tuple[str, ...]:
    """None is `<top>.c` or `<top>.py`, which may well be a user's own source."""
    return f"{top}_driver.h", f"{top}_driver.c", f"{top}_driver.py", f"{top}.dtsi"


def drivers(core: Core) -> list[str]:
    """The text of each of the `driver_names`."""
    described = {"streams": [], **manifest(core)}
    registers = [*core.registers.values()]
    facts = described | {
        "buffers": (buffers := buffers_of(core)),
        "places": [*buffers] or ["memory"] * ("memory_page" in core.registers),
        "frames": [each for each in described["streams"] if "buffer" in each],
        "names": [*core.registers],
        "span": 1 << address_bits(registers) if registers else 0,
        "system": SYSTEMS.get(TARGETS[core.parameters.target].family, LITEX),
        "runtime": resources.files(__name__).joinpath("runtime.py").read_text(),
        "literal": pformat(
            {key: described[key] for key in _FOR_PYTHON if key in described},
            width=100,
            compact=True,
            sort_dicts=False,
        ),
    }
    templates = ("driver.h", "driver.c", "driver.py", "tree.dtsi")
    return [
        rendered(__name__, each, facts, comment=_comment, member=_member, c_type=_c_type)
        for each in templates
    ]


def _comment(text: str) -> str:
    return " ".join(text.replace("*/", "* /").replace("/*", "/ *").split())


def _member(name: str) -> str:
    return f"{name}_" if name.rstrip("_") in _C_WORDS.split() else name


def _c_type(number: dict[str, Any]) -> str:
    """That of a channel, or of an entry of a register."""
    if number["fraction"]:
        return "double"
    is_signed = number["signed"] if "signed" in number else number["min"] < 0
    return f"{'u' * (not is_signed)}int{32 if number.get('bits', 32) <= 32 else 64}_t"
