"""The cores that Rasterloom has."""

from rasterloom.cores import stereo
from rasterloom.entry import Entry
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import suggestion

CATALOGUE = {entry.name: entry for entry in (stereo.ENTRY,)}


def find(core: str) -> Entry:
    """The entry that `core` names."""
    if entry := CATALOGUE.get(str(core).lower()):
        return entry
    cure = suggestion(str(core).lower(), CATALOGUE, f"use one of {', '.join(CATALOGUE)}")
    raise InputError(f"there is no core {core!r}; {cure}")
