"""The devices that `run` can hand to a core's host code."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from rasterloom.entry import Entry
from rasterloom.gen.errors import InputError
from rasterloom.gen.parameters import LEAST_WIDTH, Parameters
from rasterloom.gen.progress import announce
from rasterloom.sim import runner
from rasterloom.sim.beats import Frame, first_difference, to_frame
from rasterloom.sim.images import Array, size_of


class MismatchError(Exception):
    """The Verilog and the model disagree."""


class ModelDevice:
    """The golden model. `parameters` are those in use, with the size of the frames themselves."""

    parameters: Parameters
    cycles: int | None = None
    seconds: float | None = None

    def __init__(self, entry: Entry, chosen: Mapping[str, Any]) -> None:
        self._entry, self._chosen = entry, chosen

    def configure(self, image: Array, name: str, **suggested: Any) -> Parameters:
        size = {"height": image.shape[0], "width": image.shape[1]}
        if size["width"] < LEAST_WIDTH:
            raise InputError(f"{name} is {size_of(image)}; use a width of {LEAST_WIDTH} or more")
        fixed = self._chosen.get("control") == "none"
        for side, pixels in size.items():
            most = self._chosen.get(side, pixels)
            if pixels > most or (fixed and pixels < most):
                raise InputError(
                    f"{name} is {size_of(image)}, but --{side} is {most}"
                    f"{' and --control is none' * fixed}; leave --{side} out, or set it to {pixels}"
                )
        self.parameters = self._entry.parameters.resolve({**suggested, **self._chosen, **size})
        return self.parameters

    def process(self, frames: Sequence[Frame]) -> Sequence[Frame]:
        announce("Running the golden model")
        return self._entry.model(self.parameters, frames)


class RtlDevice(ModelDevice):
    """The Verilated Verilog, checked against the model. `cycles` and `seconds` add up its work."""

    def process(self, frames: Sequence[Frame]) -> Sequence[Frame]:
        core = self._entry.generate(self._generated())
        resets = {each.name: each.reset for each in core.settings}
        wanted = {s.name: s.reset for s in self.parameters.settings() if s.reset != resets[s.name]}
        streamed = runner.stream(core, self._entry.verilog(core).text, frames, registers=wanted)
        self.cycles = (self.cycles or 0) + streamed.cycles
        self.seconds = (self.seconds or 0) + streamed.seconds

        outputs = list(zip(streamed.beats, super().process(frames), core.outputs, strict=True))
        for beats, expected, port in outputs:
            if wrong := first_difference(beats, expected, port):
                raise MismatchError(f"{port.name}: {wrong}" if len(outputs) > 1 else wrong)
        return [to_frame(beats, port, *expected.shape[:2]) for beats, expected, port in outputs]

    def _generated(self) -> Parameters:
        """What can be set through registers is left at its default, so that runs share a build."""
        options = self.parameters.options()
        resets = {name: each.default for name, each in options.items() if each.register}
        for side in ("width", "height"):
            pixels = getattr(self.parameters, side)
            roomy = resets[side] if pixels <= resets[side] else 1 << (pixels - 1).bit_length()
            resets[side] = self._chosen.get(side, roomy)
        if self.parameters.control == "none":
            forms = self.parameters.forms()
            resets = {
                name: each for name, each in resets.items() if name in forms and forms[name].shape
            }
        return replace(self.parameters, **resets)
