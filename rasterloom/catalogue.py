"""The cores that Rasterloom has, and those that users write."""

import runpy
import sys
import traceback
from pathlib import Path
from typing import Any

import cloudpickle

from rasterloom.cores import ad_census, flow, patch_match, radio, rectify, stereo, view, windows
from rasterloom.cores.kernels import entry_of
from rasterloom.entry import Entry
from rasterloom.gen.errors import InputError
from rasterloom.gen.ir import DatapathError
from rasterloom.gen.lang.definition import Kernel
from rasterloom.gen.options import suggestion

_ENTRIES = (
    stereo.ENTRY,
    *windows.ENTRIES,
    *ad_census.ENTRIES,
    flow.ENTRY,
    patch_match.ENTRY,
    rectify.ENTRY,
    view.ENTRY,
    *radio.ENTRIES,
)
CATALOGUE = {entry.name: entry for entry in _ENTRIES}
_LARGEST_BYTES = 16 << 20  # of a kernel's file


def find(core: Any) -> Entry:
    """The entry for a catalogue name, for `file.py:function`, or for a function itself."""
    if isinstance(core, Entry):
        return core
    if callable(core):
        return entry_of(core if isinstance(core, Kernel) else Kernel(core))
    file, colon, function = str(core).rpartition(":")
    if colon or function.lower().endswith(".py"):
        return find(_load(Path(file if colon else function), function if colon else ""))
    if entry := CATALOGUE.get(function.lower()):
        return entry
    listed = f"use one of {', '.join(CATALOGUE)}, or FILE.py:FUNCTION"
    raise InputError(
        f"there is no core {core!r}; {suggestion(function.lower(), CATALOGUE, listed)}"
    )


def _load(path: Path, function: str) -> Any:
    """Run the user's file, which may import its neighbours, and take a function from it."""
    if not path.is_file():
        raise InputError(f"there is no file {path}; give a core as FILE.py:FUNCTION")
    if path.stat().st_size > _LARGEST_BYTES:
        raise InputError(f"{path} is over {_LARGEST_BYTES >> 20} MiB; give a kernel's source")
    folder, known = path.absolute().parent, set(sys.modules)
    sys.path.append(str(folder))
    try:
        names = runpy.run_path(str(path), run_name=path.stem)
    except SyntaxError as error:
        raise InputError(f"{error.filename}:{error.lineno}: {error.msg}") from None
    except DatapathError:
        raise
    except Exception as error:
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)
        ]
        where = f"{path}:{lines[-1]}" if lines else path
        raise InputError(f"{where}: {type(error).__name__}: {error}") from None
    finally:
        sys.path.pop()
    for module in (sys.modules[name] for name in sys.modules.keys() - known):
        if (file := getattr(module, "__file__", None)) and Path(file).parent == folder:
            cloudpickle.register_pickle_by_value(module)  # A sweep's workers cannot import it.
    own = [
        n
        for n, each in names.items()
        if callable(each) and getattr(each, "__module__", "") == path.stem
    ]
    if not isinstance(names.get(function), Kernel) and function not in own:
        cure = suggestion(
            function, own, f"write {path}:FUNCTION, with one of {', '.join(own) or 'them'}"
        )
        raise InputError(f"{path} has no function {function!r}; {cure}")
    return names[function]
