"""Python in, verified vendor-neutral Verilog out, for real-time vision.

`__all__` is the public API; docs/commands.md describes it. The subpackages may change.
"""

from importlib import import_module, metadata
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rasterloom.gen.errors import InputError, ToolError
    from rasterloom.verbs.build import build
    from rasterloom.verbs.calibrate import calibrate
    from rasterloom.verbs.component import component
    from rasterloom.verbs.doctor import doctor
    from rasterloom.verbs.estimate import estimate
    from rasterloom.verbs.evaluate import evaluate
    from rasterloom.verbs.explore import explore
    from rasterloom.verbs.generate import generate
    from rasterloom.verbs.listing import list_cores
    from rasterloom.verbs.live import live
    from rasterloom.verbs.offload import offload
    from rasterloom.verbs.registers import registers
    from rasterloom.verbs.report import report
    from rasterloom.verbs.run import run
    from rasterloom.verbs.simulate import simulate
    from rasterloom.verbs.sweep import sweep
    from rasterloom.verbs.synth import synth
    from rasterloom.verbs.tune import tune

__version__ = metadata.version("rasterloom")
__all__ = [
    "InputError",
    "ToolError",
    "build",
    "calibrate",
    "component",
    "doctor",
    "estimate",
    "evaluate",
    "explore",
    "generate",
    "list_cores",
    "live",
    "offload",
    "registers",
    "report",
    "run",
    "simulate",
    "sweep",
    "synth",
    "tune",
]
_HOMES = {"InputError": "gen.errors", "ToolError": "gen.errors", "list_cores": "verbs.listing"}


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """Each is imported when first used, so that a simulator's process loads no generators."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from rasterloom.gen.tracebacks import public

        found = getattr(import_module(f"rasterloom.{_HOMES.get(name, f'verbs.{name}')}"), name)
        globals()[name] = found if isinstance(found, type) else public(found, __name__)
        return globals()[name]
