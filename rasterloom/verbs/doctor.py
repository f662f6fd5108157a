"""`doctor`: which tools are here, and which are not."""

from typing import Any

from rasterloom.gen.toolchain import cache, tools
from rasterloom.verbs.result import Result


class Checkup(Result):
    """A tool that is `missing` is installed when first needed, if `installs` is set."""

    tools: dict[str, dict[str, Any]]
    missing: list[str]
    installs: bool
    cache: str

    @property
    def ok(self) -> bool:
        return self.installs or not self.missing


def doctor(*, install: bool = False) -> Checkup:
    """Look for every tool. With `install`, fetch those that are missing."""
    found = {name: (tools.require if install else tools.find)(name) for name in tools.NAMES}
    return Checkup(
        tools={
            name: {
                "found": tool is not None,
                "version": tool and tool.version,
                "origin": tool and tool.origin,
                "needed": None if tool else tools.requirement(name),
            }
            for name, tool in found.items()
        },
        missing=[name for name, tool in found.items() if tool is None],
        installs=tools.may_install(),
        cache=str(cache.cache_root()),
    )
