"""`list`: the cores, and their parameters."""

from typing import Any

from rasterloom import catalogue
from rasterloom.verbs.request import Result


class Listing(Result):
    """`parameters` is None unless one core was asked for."""

    cores: list[str]
    summaries: dict[str, str]
    parameters: dict[str, dict[str, Any]] | None


def list_cores(core: Any = None) -> Listing:
    """All the cores, or one `core` with its parameters."""
    entries = list(catalogue.CATALOGUE.values()) if core is None else [catalogue.find(core)]
    parameters = {
        name: {
            "flag": each.flag,
            "default": each.default,
            "allowed": each.allowed,
            "register": each.register,
            "help": each.help,
        }
        for name, each in entries[0].parameters.options().items()
    }
    return Listing(
        cores=[entry.name for entry in entries],
        summaries={entry.name: entry.summary for entry in entries},
        parameters=None if core is None else parameters,
    )
