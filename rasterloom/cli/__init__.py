"""The `rasterloom` command."""

import json
import signal
import sys
from collections.abc import Sequence

from rasterloom.cli.arguments import parse
from rasterloom.cli.progress import showing_progress
from rasterloom.cli.render import render
from rasterloom.gen.errors import InputError, ToolError

_DONE, _CHECK_FAILED, _BAD_INPUT, _INTERRUPTED = 0, 1, 2, 130


def main() -> int:
    """The program. Like other filters, it ends quietly if its reader goes away."""
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return execute(sys.argv[1:])


def execute(words: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    as_json = "--json" in words
    try:
        call = parse(words)
        with showing_progress():
            result = call()
    except (InputError, ToolError) as error:
        line = " ".join(str(error).splitlines())
        print(f"error: {line}", file=sys.stderr)
        if as_json:
            print(json.dumps({"error": line}))
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
    print(json.dumps(result.as_dict(), indent=2) if as_json else "\n".join(render(result)))
    return _DONE if result.ok else _CHECK_FAILED
