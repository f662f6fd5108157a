"""Python in, verified vendor-neutral Verilog out, for real-time vision.

`__all__` is the public API; docs/commands.md describes it. The subpackages may change.
"""

from rasterloom.gen.errors import InputError, ToolError
from rasterloom.gen.manifest import RASTERLOOM_VERSION
from rasterloom.verbs.doctor import doctor
from rasterloom.verbs.estimate import estimate
from rasterloom.verbs.generate import generate
from rasterloom.verbs.listing import list_cores
from rasterloom.verbs.run import run
from rasterloom.verbs.simulate import simulate
from rasterloom.verbs.sweep import sweep
from rasterloom.verbs.synth import synth

__version__ = RASTERLOOM_VERSION
__all__ = [
    "InputError",
    "ToolError",
    "doctor",
    "estimate",
    "generate",
    "list_cores",
    "run",
    "simulate",
    "sweep",
    "synth",
]
