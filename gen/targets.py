"""The parts that Rasterloom can pipeline for, and count or route on."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib import resources
from pathlib import Path
from typing import Any

from rasterloom.gen import model
from rasterloom.gen.errors import InputError
from rasterloom.gen.model.technology import Delays, Multipliers, Technology, Wires
from rasterloom.gen.parts import Part, is_file

RESOURCES = ("logic_cells", "flip_flops", "block_rams", "multipliers")
_ECP5 = {85: (83_640, 208, 156), 45: (43_848, 108, 72), 25: (24_288, 56, 28)}
_DIES = {
    "ecp5": ("12k", *(f"{kind}{size}k" for kind in ("", "um-", "um5g-") for size in (25, 45, 85))),
    "ice40": (
        "lp384",
        "lp1k",
        "lp4k",
        "lp8k",
        "hx1k",
        "hx4k",
        "hx8k",
        "up3k",
        "up5k",
        "u1k",
        "u2k",
        "u4k",
    ),
}


@dataclass(frozen=True, kw_only=True)
class Target:
    """One part in one speed grade."""

    name: str
    part: str
    family: str
    die: str = ""  # This and the next two are as nextpnr names them, if it is routed.
    package: str = ""
    speed: int = 0
    clock_pin: str = ""  # that feeds a block by itself, if nextpnr must be told of one
    capacity: Mapping[str, int]
    timing: str  # its entry in delays.json, which benchmarks/delays.py writes
    multipliers: Multipliers
    usual_mhz: float  # No core's default clock is higher.
    slower: float = 1  # a factor on those delays

    @property
    def device(self) -> tuple[str, ...]:
        """nextpnr's arguments for it; none if it is only counted."""
        return device_of(self.family, self.die, self.package, self.speed) if self.die else ()

    @property
    def block_ram_bits(self) -> int:
        """Those of one that a word of any width can use."""
        return 1 << (12 if self.family == "ice40" else 14)

    def technology(self, clock_mhz: float) -> Technology:
        return Technology(
            clock_mhz=clock_mhz,
            delays=Delays(**_measured("delays")[self.timing]).scaled(self.slower),
            multipliers=self.multipliers,
            wires=Wires(**_measured("wires")[self.timing.partition("-")[0]]["fitted"]),
        )


def device_of(family: str, die: str, package: str, speed: int) -> tuple[str, ...]:
    if family == "gowin":  # whose package is known by the whole part number
        return "--device", package.upper(), "--vopt", f"family={die.upper()}"
    if die.lower() not in _DIES[family]:
        raise InputError(
            f"nextpnr knows no {family} die {die}; use one of {', '.join(_DIES[family])}"
        )
    if family == "ecp5":
        return f"--{die.lower()}", "--speed", str(speed), "--package", package.upper()
    return f"--{die.lower()}", "--package", package.lower()


def _measured(name: str) -> Any:
    return json.loads(resources.files(model).joinpath(f"{name}.json").read_text())[name]


def _capacity(*amounts: int) -> dict[str, int]:
    return dict(zip(RESOURCES, amounts, strict=True))


def _ecp5(size: int, grade: int) -> Target:
    cells, block_rams, multipliers = _ECP5[size]
    return Target(
        name=f"ecp5-{size}f" + ("" if grade == 8 else f"-{grade}"),
        part=f"LFE5U-{size}F, speed grade {grade}",
        family="ecp5",
        die=f"{size}k",
        package="CABGA381",
        speed=grade,
        capacity=_capacity(cells, cells, block_rams, multipliers),
        timing=f"ecp5-{grade}",
        multipliers=Multipliers(count=multipliers, width=18),
        usual_mhz=200 if grade == 8 else 100,
    )


def _counted(name: str, part: str, family: str, *amounts: int) -> Target:
    """Its delays cannot be measured with open tools, so it is pipelined as an ECP5 is."""
    return Target(
        name=name,
        part=f"{part}, counted but not routed",
        family=family,
        capacity=_capacity(*amounts),
        timing="ecp5-8",
        multipliers=Multipliers(count=amounts[-1], width=18),
        usual_mhz=200,
    )


_LISTED = {
    target.name: target
    for target in (
        *(_ecp5(size, grade) for grade in (8, 6) for size in _ECP5),
        Target(
            name="ice40-hx8k",
            part="iCE40HX8K",
            family="ice40",
            die="hx8k",
            package="ct256",
            capacity=_capacity(7680, 7680, 32, 0),
            timing="ice40-hx",
            multipliers=Multipliers(count=0, width=16),
            usual_mhz=60,
        ),
        Target(
            name="ice40-up5k",
            part="iCE40UP5K",
            family="ice40",
            die="up5k",
            package="sg48",
            capacity=_capacity(5280, 5280, 30, 8),
            timing="ice40-up",
            multipliers=Multipliers(count=8, width=16),
            usual_mhz=24,
        ),
        Target(
            name="gw2a-18",
            part="Gowin GW2A-18, speed grade C8",
            family="gowin",
            die="GW2A-18C",
            package="GW2A-LV18PG256C8/I7",
            clock_pin="H11",
            capacity=_capacity(20_736, 15_552, 46, 48),
            timing="gowin-8",
            multipliers=Multipliers(count=48, width=18),
            usual_mhz=200,
        ),
        # Block RAMs are those of 18 kbit, of which AMD's larger ones hold two.
        _counted("xc7z020", "Zynq XC7Z020", "xc7", 53_200, 106_400, 280, 220),
        _counted("xczu3eg", "Zynq UltraScale+ XCZU3EG", "xcup", 70_560, 141_120, 432, 360),
    )
}


class _Targets(dict[str, Target]):
    """The listed ones by name. It also knows any other by its `Part.text`."""

    def __missing__(self, text: str) -> Target:
        return _described(text)


TARGETS = _Targets(_LISTED)


@lru_cache(maxsize=64)
def _described(text: str) -> Target:
    try:
        part = Part.of(dict(json.loads(text)))
    except (ValueError, TypeError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(
            f"--target {text!r} is unknown; use one of {', '.join(_LISTED)}, or a .toml file"
        ) from None
    if not (like := _LISTED.get(str(part.like).lower())):
        raise InputError(f"no listed target is called {part.like}; use one of {', '.join(_LISTED)}")
    if not like.die and (part.die or part.package):
        raise InputError(f"{like.name} is only counted; leave die and package out")
    if part.speed and like.family != "ecp5":
        raise InputError(f"only an ECP5 has a speed, and {like.name} is none; use slower")
    given = part.as_dict()
    capacity = {n: each if given[n] is None else given[n] for n, each in like.capacity.items()}
    made = replace(
        like,
        name=part.name or like.name,
        part=f"{part.name}, like {like.part}",
        capacity=capacity,
        multipliers=replace(like.multipliers, count=capacity["multipliers"]),
        timing=f"ecp5-{8 if part.speed == 8 else 6}" if part.speed else like.timing,
        slower=part.slower,
        usual_mhz=part.clock or like.usual_mhz / part.slower,
        **{name: given[name] for name in ("die", "package", "speed", "clock_pin") if given[name]},
    )
    if made.die:
        device_of(made.family, made.die, made.package, made.speed)
    return made


def checked_target(given: Any, folder: Path = Path()) -> str:
    """A listed target's name, or the text of a part, which may be given as its file in `folder`."""
    name = str(given[-1] if isinstance(given, list) and given else given).strip()
    if name.lower() in _LISTED:
        return name.lower()
    text = Part.read(folder / name, "part").text if is_file(name) else name
    try:
        _described(text)
    except InputError as error:
        raise InputError(f"{name}: {error}" if is_file(name) else str(error)) from None
    return text
