"""The `rasterloom` command.

What loads here comes before every command, `--version` and `list` too. So it imports the verbs, the
cores and other packages only inside the functions that use them.
"""

import gc
import json
import os
import sys
import traceback
from collections.abc import Sequence

from rasterloom.cli.arguments import parse
from rasterloom.cli.progress import showing_progress
from rasterloom.cli.render import render
from rasterloom.cli.signals import Stopped, stop_on_signals
from rasterloom.gen.atomic import protecting_inputs
from rasterloom.gen.errors import InputError, ToolError
from rasterloom.gen.tracebacks import in_full

_DONE, _CHECK_FAILED, _BAD_INPUT = 0, 1, 2
_SIGNALLED, _SIGINT, _SIGPIPE = 128, 2, 13  # A shell reports the sum.


def main() -> int:
    """The program. Like other filters, it ends quietly if its reader goes away."""
    stop_on_signals()
    if sys.argv[1:2] in (["estimate"], ["generate"]):
        gc.disable()  # These build one circuit, whose millions of objects live to the end.
    try:
        try:
            return execute(sys.argv[1:])
        finally:
            print(end="", flush=True)
            gc.freeze()  # Python would search them all once more at exit.
    except Stopped as stopped:
        return _SIGNALLED + stopped.number
    except BrokenPipeError:
        for descriptor in (1, 2):  # Python would try to flush them again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        return _SIGNALLED + _SIGPIPE


def execute(words: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    as_json = "--json" in words
    try:
        with protecting_inputs():  # from here, since parsing runs a kernel's file
            call = parse(words)
            with showing_progress():
                result = call()
    except (InputError, ToolError) as error:
        if in_full():
            traceback.print_exc()
        line = " ".join(str(error).splitlines())
    except MemoryError:
        line = None  # There is room to say more once the exception has been let go.
    except Exception as error:
        cv2 = sys.modules.get("cv2")
        if not (cv2 and isinstance(error, cv2.error) and error.code == cv2.Error.StsNoMem):
            raise
        line = None
    except KeyboardInterrupt as stopped:
        return _SIGNALLED + (stopped.number if isinstance(stopped, Stopped) else _SIGINT)
    else:
        print(json.dumps(result.as_dict(), indent=2) if as_json else "\n".join(render(result)))
        return _DONE if result.ok else _CHECK_FAILED
    if not line:
        from rasterloom.gen.toolchain.processes import memory_cure

        line = f"out of memory; {memory_cure()}"
    print(f"error: {line}", file=sys.stderr)
    if as_json:
        print(json.dumps({"error": line}))
    return _BAD_INPUT
