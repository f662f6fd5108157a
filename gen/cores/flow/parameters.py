"""The parameters of `flow`."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from rasterloom.gen.cores.variational import GREY_FRACTION, dual_type
from rasterloom.gen.edge_parameters import NARROWEST_BUS, VideoParameters, address_option
from rasterloom.gen.errors import InputError
from rasterloom.gen.memory_port import (
    MemoryPortParameters,
    enable_option,
    page_option,
    page_setting,
)
from rasterloom.gen.options import flag, option, require_power_of_two
from rasterloom.gen.parameters import Form
from rasterloom.hdl.memory import Plane
from rasterloom.hdl.memory.frames import element_of
from rasterloom.hdl.memory.pyramid import Levels

PIXEL_BITS, OUTPUT_BITS = 8, 16
_LARGEST_SUM = 64  # of a filter's weights, which keeps every value within 64 bits
_MOST_TAPS = {
    "derivative": 9,
    "crosswise": 9,
    "temporal": 7,
    "weighting": 15,
    "window": 21,
    "smoothing": 21,
}

# Where a method's defaults differ from those of `tensor`.
METHODS: Mapping[str, Mapping[str, Any]] = {
    "tensor": {},
    "ridge": {"temporal": "1,2,1", "smoothing": "11"},
    "pyramid": {
        "derivative": "1,0,-1",
        "crosswise": "1,2,1",
        "weighting": "1",
        "window": "7",
        "smoothing": "9",
        "max_motion": 32,
    },
    "variational": {"levels": 6, "warps": 4, "max_motion": 128, "fraction": 6},
}
_PLAIN = {"derivative": "1,-8,0,8,-1", "crosswise": "1", "offset": "none", "window": "1,2,1"}
PAPER: Mapping[str, Mapping[str, Any]] = {
    "tensor": {**_PLAIN, "weighting": "1,6,15,20,15,6,1"},
    "ridge": {**_PLAIN, "weighting": "1,4,6,4,1", "smoothing": "7", "ridge": 0.25},
}
COARSE_TO_FINE = ("pyramid", "variational")
_VARIATIONAL_MHZ = 100.0  # enough for 640x480 at 30 frames a second
_OF_WINDOWS = (
    "derivative",
    "crosswise",
    "weighting",
    "window",
    "smoothing",
    "offset",
    "gradient_fraction",
    "solve_bits",
)
ONLY_FOR = {
    "temporal": ("tensor", "ridge"),
    "ridge": ("ridge",),
    "damping": ("pyramid",),
    **dict.fromkeys(("levels", "warps", "median"), COARSE_TO_FINE),
    **dict.fromkeys(("iterations", "data_weight"), ("variational",)),
    **dict.fromkeys(_OF_WINDOWS, ("tensor", "ridge", "pyramid")),
}


class FlowParameters(MemoryPortParameters, VideoParameters):
    """A filter is its weights, or a number of equal ones."""

    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {"tuned": {}, "paper": {}}

    top: str = "flow"
    clock: float = 135.0
    address_bits: int = address_option(32)

    method: str = option("tensor", "the algorithm; it sets other defaults", choices=tuple(METHODS))
    preset: str = option("tuned", "paper has the published stage sizes", choices=tuple(PRESETS))
    unroll: int = option(1, "pixels a cycle; with memory, a power of two", limits=(1, 8))
    history: str = option(
        "input",
        "where earlier frames come from: side by side on the input, or the core's own store",
        choices=("input", "memory"),
    )
    memory_page: int = page_option(register=True)
    wait_for_enable: bool = enable_option()

    derivative: str = option("1,2,0,-2,-1", "filter along a gradient's axis, of either sign")
    crosswise: str = option("1,4,6,4,1", "filter along the other axes")
    temporal: str = option("1", "filter of the gradients from frame to frame")
    weighting: str = option("1,2,1", "filter of the gradients in rows and columns")
    window: str = option("9", "filter of their products")
    smoothing: str = option("1", "filter of the flow")
    offset: str = option("fit", "fit lets each window's brightness change", choices=("fit", "none"))
    ridge: float = option(
        0.03125, "k, over the residual by the flow squared, to the nearest 1/256", limits=(0, 4)
    )
    levels: int = option(5, "sizes of the image, each half the last", limits=(1, 8))
    warps: int = option(
        2, "corrections at each level; variational has more at the smaller ones", limits=(1, 8)
    )
    damping: float = option(
        0.125, "holds flow still where squared gradients are below this", limits=(0, 256)
    )
    median: int = option(5, "taps of a median down and then across; odd", limits=(1, 9))

    max_motion: int = option(
        16, "pixels at which u and v saturate; a power of two", limits=(2, 128), power_of_two=True
    )
    fraction: int = option(8, "bits behind the point, of u and v", limits=(2, 10))
    gradient_fraction: int = option(4, "bits behind the point, of gradients", limits=(0, 6))
    solve_bits: int = option(18, "signed bits of the tensor as it is solved", limits=(10, 26))
    iterations: int = option(8, "primal-dual steps in each correction", limits=(1, 16), added=True)
    data_weight: float = option(
        1.75, "of the match against smoothness, to the nearest 1/8", limits=(0.125, 4), added=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in _MOST_TAPS:
            object.__setattr__(self, name, _canonical(name, getattr(self, name)))
        for name, methods in ONLY_FOR.items():
            if self.method not in methods and getattr(self, name) != self.options()[name].default:
                raise InputError(
                    f"{flag(name)} is for --method {' or '.join(methods)}; leave it out"
                )
        if self.preset == "paper" and self.method not in PAPER:
            raise InputError(f"the paper has no {self.method}; leave --preset out")
        if sum(map(bool, self.taps("window"))) == 1:
            raise InputError(
                f"--window {self.window} is one pixel, which has no solution; use 3 or more"
            )
        if self.ridge and not round(self.ridge * 256):
            raise InputError(f"--ridge {self.ridge:g} rounds to 0; use {1 / 256:g} or more")
        if self.median % 2 == 0:
            raise InputError(f"--median {self.median} has no middle; use an odd number")
        if self.flow_bits > OUTPUT_BITS:
            raise InputError(
                f"--max-motion {self.max_motion} with --fraction {self.fraction} needs "
                f"{self.flow_bits} bits, and u and v have {OUTPUT_BITS}; lower one of them"
            )
        self._check_memory()

    def _check_memory(self) -> None:
        stored = [element_of(bits).storage for bits in self._stored_bits]
        if self.method == "pyramid":  # Its port is the same whatever the flow's bits.
            stored = [2 * PIXEL_BITS, 2 * OUTPUT_BITS]
        widest = self.unroll * max(stored, default=PIXEL_BITS)
        if self.axi_width is None:
            read = sum(stored) or self.frames * PIXEL_BITS
            bits = 1 << (self.unroll * read - 1).bit_length()
            object.__setattr__(self, "axi_width", max(bits, NARROWEST_BUS))
        if self.wait_for_enable and not self.uses_memory:
            raise InputError(
                "--wait-for-enable is for a core with a memory port; leave it out, or use "
                "--history memory"
            )
        if not self.uses_memory:
            return
        require_power_of_two("unroll", self.unroll)
        if self.axi_width < widest:
            raise InputError(f"--axi-width {self.axi_width} splits a beat; use {widest} or more")
        page_setting(self, self._store_bytes)

    @classmethod
    def adapted(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        published = PAPER.get(values["method"], {}) if values["preset"] == "paper" else {}
        if values["method"] == "variational":
            values = {**values, "clock": min(values["clock"], _VARIATIONAL_MHZ)}
        return {**super().adapted(values), **METHODS[values["method"]], **published}

    def forms(self) -> dict[str, Form]:
        forms = super().forms()
        page = forms.pop("memory_page")
        if self.uses_memory:
            forms["memory_page"] = page._replace(
                values=page_setting(self, self._store_bytes).values
            )
        return forms

    def taps(self, name: str) -> tuple[int, ...]:
        return _weights(getattr(self, name))

    @property
    def frames(self) -> int:
        """How many frames make one field."""
        if self.method in COARSE_TO_FINE:
            return 2
        longest = max(len(self.taps("derivative")), len(self.taps("crosswise")))
        return longest + len(self.taps("temporal")) - 1

    @property
    def earlier_frames(self) -> int:
        return self.frames - 1 if self.history == "memory" else 0

    @property
    def flow_bits(self) -> int:
        return self.max_motion.bit_length() + self.fraction

    @property
    def uses_memory(self) -> bool:
        return self.history == "memory" or self.method in COARSE_TO_FINE

    @property
    def frame_plane(self) -> Plane:
        """How each of the earlier frames lies in memory. Any pyramid follows those."""
        return self._plane(PIXEL_BITS)

    def _plane(self, bits: int) -> Plane:
        size = {"lanes": self.unroll, "width": self.width, "height": self.height}
        return Plane(bus=self.bus, pixel=bits, **size)

    @property
    def _stored_bits(self) -> tuple[int, ...]:
        """Of a pixel of the pair and of the state, at each level of a pyramid."""
        if self.method == "variational":
            duals = 4 * dual_type(self.fraction).bits
            return 2 * (PIXEL_BITS + GREY_FRACTION), 2 * self.flow_bits + duals
        return (2 * PIXEL_BITS, 2 * self.flow_bits) if self.method == "pyramid" else ()

    @property
    def _store_bytes(self) -> int:
        """Without tracing, since the range of `memory_page` follows from it."""
        beats = self.earlier_frames * self.frame_plane.beats()
        if self.method in COARSE_TO_FINE:
            pair, state = map(self._plane, self._stored_bits)
            beats += Levels(pair, state, self.levels).beats
        return beats * self.bus.beat_bytes


def _weights(text: str) -> tuple[int, ...]:
    numbers = tuple(map(int, text.split(",")))
    return numbers if len(numbers) > 1 else (1,) * numbers[0]


def _canonical(name: str, text: str) -> str:
    """A filter as typed, or as a list prints, checked and in one form."""
    words = re.split(r"[\s,;]+", text.strip().strip("[]()").strip(" ,;"))
    most, cure = _MOST_TAPS[name], f"such as {FlowParameters.options()['crosswise'].default}"
    if not all(re.fullmatch(r"[-+]?[0-9]{1,4}", each) for each in words):
        raise InputError(f"{flag(name)} {text!r} is no filter; give whole weights, {cure}")
    taps = _weights(",".join(words))
    if len(taps) % 2 == 0 or len(taps) > most:
        raise InputError(f"{flag(name)} has {len(taps)} taps; use an odd number up to {most}")
    if sum(map(abs, taps)) > _LARGEST_SUM:
        raise InputError(f"{flag(name)} {text} is too heavy; keep the sum within {_LARGEST_SUM}")
    if name == "derivative":
        slope = sum(place * each for place, each in enumerate(taps))
        if taps != tuple(-each for each in reversed(taps)) or not slope:
            raise InputError(f"--derivative {text} is no derivative; give one such as 1,0,-1")
    elif min(taps) < 0 or not any(taps):
        raise InputError(f"{flag(name)} {text} does not smooth; give positive weights, {cure}")
    return str(len(taps)) if set(taps) == {1} else ",".join(map(str, taps))
