"""The file in which users describe a board of their own. docs/parts.md has its keys."""

import os
import subprocess
from pathlib import Path
from typing import Any

from amaranth.build import Attrs, Clock, Pins, Resource
from amaranth.vendor import GowinPlatform, LatticePlatform, SiliconBluePlatform
from amaranth_boards.resources import SDRAMResource, UARTResource

from rasterloom.boards.bitstream import SUFFIXES
from rasterloom.boards.board import Board
from rasterloom.boards.dram import Sdram
from rasterloom.boards.pll import LIMITS_MHZ
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import names_in, option, suggestion
from rasterloom.gen.parts import Description, word
from rasterloom.gen.targets import TARGETS, checked_target, device_of

# Amaranth gives only pin buffers and constraints, which are alike on all parts of a family.
_PLATFORMS: dict[str, tuple[Any, dict[str, str], str]] = {
    "ecp5": (LatticePlatform, {"device": "LFE5U-25F", "package": "BG381", "speed": "6"}, "IO_TYPE"),
    "ice40": (SiliconBluePlatform, {"device": "iCE40UP5K", "package": "SG48"}, "IO_STANDARD"),
    "gowin": (GowinPlatform, {"part": "GW2A-LV18PG256C8/I7", "family": "GW2A-18C"}, "IO_TYPE"),
}
_SDRAM_PINS = ("clk", "cke", "cs_n", "ras_n", "cas_n", "we_n", "ba", "a", "dq", "dqm")


def _pins(help: str, most: int = 1) -> Any:
    def checked(value: Any) -> str:
        listed = value if isinstance(value, list) else [value]
        names = [each.upper() for each in names_in([*map(str, listed)])]
        if not 1 <= len(names) <= most or not all(e.isalnum() and e.isascii() for e in names):
            wanted = "one pin" if most == 1 else f"up to {most} pins"
            raise InputError(f"{value!r} cannot be {help}; name {wanted}, as in G2")
        return " ".join(names)

    return option(None, help, kind=str, gather=checked)


class Described(Description):
    target: str | None = option(None, "a listed target, or a part's file", kind=str)
    die: str | None = word("nextpnr's name for the die")
    package: str | None = word("nextpnr's name for the package")
    io_standard: str | None = word("the pins' standard")
    crystal: str | None = _pins("the pin of the board's clock")
    crystal_mhz: float | None = option(None, "that clock", kind=float, limits=(8, 200))
    rx: str | None = _pins("the serial line's pin into the part")
    tx: str | None = _pins("the serial line's pin out of the part")
    clock: float | None = option(None, "the core's clock, in MHz", kind=float, limits=(1, 500))
    most_baud: int = option(3_000_000, "the USB bridge's fastest rate", limits=(9600, 12_000_000))
    loader: str | None = word("openFPGALoader's name for the board")
    sdram: str | None = word("LiteDRAM's name for the SDRAM chip")
    sdram_mhz: float = option(Sdram.mhz, "its clock", limits=(25, 133))
    sdram_clk: str | None = _pins("the SDRAM's clock")
    sdram_cke: str | None = _pins("the SDRAM's clock enable")
    sdram_cs_n: str | None = _pins("the SDRAM's chip select")
    sdram_ras_n: str | None = _pins("the SDRAM's row strobe")
    sdram_cas_n: str | None = _pins("the SDRAM's column strobe")
    sdram_we_n: str | None = _pins("the SDRAM's write enable")
    sdram_ba: str | None = _pins("the SDRAM's bank address", 2)
    sdram_a: str | None = _pins("the SDRAM's address", 13)
    sdram_dq: str | None = _pins("the SDRAM's data", 32)
    sdram_dqm: str | None = _pins("the SDRAM's byte masks", 4)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("target", "crystal", "crystal_mhz", "rx", "tx")
        pins = [self.crystal, self.rx, self.tx, *names_in([*self._sdram_pins.values()])]
        if self._sdram_pins or self.sdram:
            self.require(
                "sdram",
                *(f"sdram_{each}" for each in _SDRAM_PINS if each not in ("cke", "cs_n", "dqm")),
            )
        for pin in (each for each in pins if pins.count(each) > 1):
            raise InputError(f"the pin {pin} is named twice; correct one")

    @property
    def _sdram_pins(self) -> dict[str, str]:
        named = {each: getattr(self, f"sdram_{each}") for each in _SDRAM_PINS}
        return {name: pins for name, pins in named.items() if pins}

    def board(self, folder: Path) -> Board:
        """A part's file is looked for in `folder`."""
        text = checked_target(self.target, folder)
        target = TARGETS[text]
        if not target.device:
            raise InputError(
                f"{target.name} is only counted, and a board needs routes; use another target"
            )
        die, package = self.die or target.die, self.package or target.package
        return Board(
            name=str(self.name),
            platform=self._platform(target.family),
            target=text,
            device=device_of(target.family, die, package, target.speed),
            clock_mhz=self.clock or max(target.usual_mhz / 2, LIMITS_MHZ[target.family][0]),
            most_baud=self.most_baud,
            sdram=self._sdram(target.family) if self.sdram else None,
        )

    def _sdram(self, family: str) -> Sdram:
        from litedram import modules

        kinds = (each for each in vars(modules).values() if isinstance(each, type))
        chips = {e.__name__: e for e in kinds if modules.SDRModule in e.__bases__}
        if family != "ecp5":
            raise InputError("only an ECP5's SDRAM can be used; leave the sdram keys out")
        if (chip := str(self.sdram).upper()) not in chips:
            cure = suggestion(chip, chips, f"use one of {', '.join(chips)}")
            raise InputError(f"LiteDRAM knows no SDRAM {self.sdram}; {cure}")
        has = {name: len(pins.split()) for name, pins in self._sdram_pins.items()}
        made = Sdram(chip=chip, bits=has["dq"], mhz=self.sdram_mhz)
        geometry = made.module.geom_settings
        if has["dq"] not in (8, 16, 32):
            raise InputError(f"sdram_dq has {has['dq']} pins; name 8, 16 or 32")
        needs = {"a": geometry.addressbits, "ba": geometry.bankbits, "dqm": has["dq"] // 8}
        for name in (each for each in needs if has.get(each, needs[each]) != needs[each]):
            raise InputError(
                f"sdram_{name} has {has[name]} pins, and this memory has {needs[name]}"
            )
        return made

    def _platform(self, family: str) -> Any:
        base, part, standard = _PLATFORMS[family]
        attrs = Attrs(
            **{standard: self.io_standard or ("SB_LVCMOS" if family == "ice40" else "LVCMOS33")}
        )
        crystal = Pins(str(self.crystal), dir="i"), Clock(1e6 * (self.crystal_mhz or 0))
        resources = [
            Resource("crystal", 0, *crystal, attrs),
            UARTResource(0, rx=self.rx, tx=self.tx, attrs=attrs),
        ]
        if pins := self._sdram_pins:
            resources.append(SDRAMResource(0, **pins, attrs=Attrs(**attrs, SLEWRATE="FAST")))
        loading = ["-b", self.loader] if self.loader else []

        def program(_: Any, products: Any, name: str) -> None:
            with products.extract(name + SUFFIXES[family]) as bitstream:
                subprocess.check_call(
                    [os.environ.get("OPENFPGALOADER", "openFPGALoader"), *loading, bitstream]
                )

        own = {"default_clk": "crystal", "resources": resources, "connectors": []}
        return type("DescribedPlatform", (base,), {**part, **own, "toolchain_program": program})


def read_board(path: Path) -> Board:
    described = Described.read(path, "board")
    try:
        return described.board(path.parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
