"""Takes a kernel from a user's file."""

import runpy
import sys
import traceback
from pathlib import Path
from typing import Any

import cloudpickle

from rasterloom.gen.errors import InputError
from rasterloom.gen.ir import DatapathError
from rasterloom.gen.lang.definition import Kernel
from rasterloom.gen.options import suggestion

_LARGEST_BYTES = 16 << 20  # of a kernel's file


def load(path: Path, function: str) -> Any:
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
