"""The parameters that every core has, and how a request becomes a full set of them."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from rasterloom.gen.errors import InputError
from rasterloom.gen.identifiers import check_identifier
from rasterloom.gen.model.factors import checked_factors, factors_of
from rasterloom.gen.model.technology import Technology
from rasterloom.gen.options import Options, flag, option, suggestion
from rasterloom.gen.targets import TARGETS, checked_target
from rasterloom.hdl.axi.settings import Setting

LARGEST_SIDE = 8192
LEAST_WIDTH = 4


class Form(NamedTuple):
    """How a register holds a parameter: `values` over 2 ** `fraction`, in an array of `shape`."""

    values: range
    fraction: int
    shape: tuple[int, ...]
    in_ram: bool = False
    help: str = ""  # if it is no option


def color_option(default: str, help: str) -> str:
    return option(default, help, choices=("rgb", "grey"), aliases={"gray": "grey", "mono": "grey"})


def readable_option(*, default: bool = False) -> bool:
    help = "tables and results of the frame are also read-only registers"
    return option(default, help, added=True)


class Parameters(Options):
    """Everything that shapes a core's Verilog. Equal parameters give equal bytes.

    A core's class overrides the defaults of `top` and `clock`, and adds its own fields. So does a
    kernel's, under any name that is free here: a new method or property would take that name away.
    """

    # Each preset is a set of defaults. The first is the default preset.
    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    # The registers that give an input frame's rows and columns.
    SIDES: ClassVar[tuple[str, str]]
    # The registers whose generated value is also their largest.
    SIZES: ClassVar[tuple[str, ...]]
    # The single numbers that a core exists to load, which stay registers as arrays do.
    LOADED: ClassVar[tuple[str, ...]] = ()

    top: str = option("core", "name of the top module, and prefix of the others")
    control: str = option(
        "axi-lite",
        "register bus; none makes the frame size and tuning values constants",
        choices=("axi-lite", "none"),
        aliases={"axil": "axi-lite", "axi4-lite": "axi-lite", "axilite": "axi-lite"},
    )
    target: str = option(
        "ecp5-85f",
        "part to pipeline for, or a .toml file",
        choices=tuple(TARGETS),
        gather=checked_target,
    )
    clock: float = option(100.0, "clock to pipeline for, in MHz", limits=(1, 500))
    delay_factors: str = option(
        "",
        "how many times slower than modelled some statements are, as `synth --close` finds: "
        "function.variable=1.5,...",
        gather=checked_factors,
        added=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_identifier(self.top, flag("top"))

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """Some of the parameters, each checked by itself."""
        options = cls.options()
        if unknown := given.keys() - options.keys():
            name = min(unknown)
            cure = suggestion(flag(name), map(flag, options), "`rasterloom list CORE` shows them")
            raise InputError(f"{flag(name)} is not a parameter of this core; {cure}")
        return {name: options[name].checked(value) for name, value in given.items()}

    @classmethod
    def resolve(cls, given: Mapping[str, Any]) -> Self:
        """The parameters for what was `given`, over its preset, over the defaults."""
        values = cls.checked(given)
        defaults = {name: each.default for name, each in cls.options().items()}
        preset = cls.PRESETS.get(values.get("preset", defaults.get("preset", "")), {})
        defaults |= preset
        return cls(**{**preset, **cls.adapted({**defaults, **values}), **values})

    @classmethod
    def adapted(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Defaults that depend on the other `values`."""
        return {"clock": min(values["clock"], TARGETS[values["target"]].usual_mhz)}

    def forms(self) -> dict[str, Form]:
        """The parameters that are also registers, after any side of the frame that is fixed."""
        options, meanings = self.options(), ("lines in a frame", "beats in a line")
        forms = {
            side: Form(range(length, length + 1), 0, (), help=meaning * (side not in options))
            for side, length, meaning in zip(self.SIDES, self.frame, meanings, strict=False)
            if side not in self.SIZES
        }
        for name, each in options.items():
            if each.register and each.limits:
                lo, hi = (round(end * (1 << each.fraction)) for end in each.limits)
                hi = getattr(self, name) if name in self.SIZES else hi
                forms[name] = Form(range(lo, hi + 1), each.fraction, np.shape(getattr(self, name)))
        return forms

    def settings(self, least_size: tuple[int, int] = (1, 1)) -> tuple[Setting, ...]:
        """What the circuit takes at run time. `--control none` leaves each but arrays one value."""
        settings, least = [], dict(zip(self.SIDES, least_size, strict=False))
        for name, (values, fraction, shape, in_ram, help) in self.forms().items():
            raw = np.rint(np.multiply(self.held(name), 1 << fraction)).astype(int)
            reset = tuple(raw.ravel().tolist()) if shape else int(raw)
            values = range(max(least.get(name, values.start), values.start), values.stop)
            if self.control == "none" and isinstance(reset, int) and name not in self.LOADED:
                values = range(reset, reset + 1)
            help = help or self.options()[name].help.removeprefix("largest ")
            settings.append(Setting(name, values, reset, help, in_ram, fraction))
        return tuple(settings)

    def held(self, name: str) -> Any:
        """What the register `name` holds."""
        return getattr(self, name)

    def reloaded(self, given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The raw values that put what was `given` into this circuit's registers, and `figures`."""
        live = {each.name for each in self.settings() if len(each.values) > 1}
        for name in given.keys() - live:
            if given[name] != getattr(self, name):
                raise InputError(
                    f"{flag(name)} is no register of this core; generate the core anew"
                )
        new = replace(self, **given)
        return {
            s.name: s.reset for s in new.settings() if s.name in given.keys() & live
        }, new.figures

    @property
    def figures(self) -> dict[str, Any]:
        """What was worked out from them, if a user should know."""
        return {}

    def with_settings(self, raw: Mapping[str, Any]) -> Self:
        """These parameters, after registers were written with the `raw` values."""
        forms = self.forms()
        values = {
            n: np.reshape(v, forms[n].shape) / (1 << forms[n].fraction) for n, v in raw.items()
        }
        return replace(self, **{name: each.tolist() for name, each in values.items()})

    @property
    def frame(self) -> tuple[int, int]:
        """An input frame's rows and columns."""
        rows, columns = self.SIDES
        return getattr(self, rows), getattr(self, columns)

    @property
    def earlier_frames(self) -> int:
        """How many frames the core remembers. Its model gets those before the present one."""
        return 0

    @property
    def checksum(self) -> int:
        """The value of the `id` register, by which software knows that it has the right core."""
        return zlib.crc32(json.dumps(identifying(self), sort_keys=True).encode())


def has_delay_factors(parameters: Parameters) -> bool:
    """False if a kernel's own argument has taken that name."""
    return parameters.options()["delay_factors"].added


def technology_for(parameters: Parameters) -> Technology:
    """What a core with these is pipelined for."""
    factors = factors_of(parameters.delay_factors) if has_delay_factors(parameters) else {}
    return replace(TARGETS[parameters.target].technology(parameters.clock), factors=factors)


def identifying(parameters: Parameters) -> dict[str, Any]:
    """Those that checksums cover. A new parameter leaves a released core's checksums alone."""
    options = parameters.options()
    return {
        name: value
        for name, value in parameters.as_dict().items()
        if not options[name].added or value != options[name].default
    }


class ImageParameters(Parameters):
    """Those of a core whose frames are images."""

    SIDES = ("height", "width")
    SIZES: ClassVar[tuple[str, ...]] = SIDES

    width: int = option(
        640, "largest frame width", limits=(LEAST_WIDTH, LARGEST_SIDE), register=True
    )
    height: int = option(480, "largest frame height", limits=(1, LARGEST_SIDE), register=True)
