"""`list`: the cores, and their parameters."""

from typing import Any

from rasterloom import catalogue
from rasterloom.verbs.result import Result


class Listing(Result):
    """`parameters` is None unless one core was asked for."""

    cores: list[str]
    summaries: dict[str, str]
    parameters: dict[str, dict[str, Any]] | None


def list_cores(core: Any = None) -> Listing:
    """All the cores, or one `core` with its parameters."""
    if core is None:
        summaries = dict(catalogue.SUMMARIES)
        return Listing(cores=[*summaries], summaries=summaries, parameters=None)
    entry = catalogue.find(core)
    parameters = {
        name: {
            "flag": each.flag,
            "default": each.default,
            "allowed": each.allowed,
            "register": each.register,
            "help": each.help,
        }
        for name, each in entry.parameters.options().items()
    }
    return Listing(cores=[entry.name], summaries={entry.name: entry.summary}, parameters=parameters)
