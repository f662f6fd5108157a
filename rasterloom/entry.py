"""What the catalogue knows of a core, and what its host code works with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from rasterloom.gen.core import Core
from rasterloom.gen.export import elaborate, verilog_of
from rasterloom.gen.options import Options
from rasterloom.gen.parameters import Parameters
from rasterloom.gen.verilog import Verilog
from rasterloom.sim.beats import Frame
from rasterloom.sim.bench.cases import Model, Scenery
from rasterloom.sim.images import Array, ArrayOrFile


class Device(Protocol):
    """Whatever does a core's work for the host: the model, or the simulated Verilog."""

    def configure(self, image: Array, name: str, **suggested: Any) -> Any:
        """The parameters for frames the size of `image`. The user's outrank the `suggested`."""

    def process(self, frames: Sequence[Frame]) -> Sequence[Frame]:
        """What comes out of each output, for one frame on each input."""


@dataclass(frozen=True, kw_only=True)
class Product:
    """What host code makes of a run."""

    arrays: Mapping[str, Array]
    files: Mapping[Path, bytes]
    figures: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One core. Every command works from this, and none knows a core by name.

    Attributes:
        telling_width: that of a frame which brings all of the circuit into play.
        inputs: what `run` takes, in order.
        run_options: the further options of `run`, among them `output`.
        host: prepares the inputs, drives a device, and finishes the outputs.
        inline: what the core makes of images inside a kernel, given its parameters.
        cacheable: whether its Verilog depends on nothing but its parameters and Rasterloom.
        throughput: rates in the field's own units, given the parameters and frames a second.
    """

    name: str
    summary: str
    parameters: type[Parameters]
    generate: Callable[[Any], Core]
    model: Model
    scenery: Scenery
    telling_width: Callable[[Any], int]
    inputs: tuple[str, ...]
    run_options: type[Options]
    host: Callable[[Sequence[ArrayOrFile], Any, Device], Product]
    throughput: Callable[[Any, float], Mapping[str, float]]
    inline: Callable[[Any, Sequence[Any]], Any]
    cacheable: bool = True

    def verilog(self, core: Core) -> Verilog:
        return verilog_of(core) if self.cacheable else elaborate(core)
