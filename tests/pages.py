"""Does what a page of the docs tells its reader to do."""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from rasterloom.gen.toolchain import tools

DOCS = Path(__file__).parents[1] / "docs"


def shell(line):
    """With this Python and the simulators on PATH."""
    folders = [tools.require(name).folder for name in ("iverilog", "verilator")]
    path = [Path(sys.executable).parent, *filter(None, folders), os.environ["PATH"]]
    private = {f"XDG_{kind}_HOME": str(Path.cwd() / ".home") for kind in ("DATA", "CONFIG")}
    environment = {**os.environ, **private, "PATH": os.pathsep.join(map(str, path))}
    return tools.run(line, ["sh", "-c", line], cwd=Path.cwd(), environment=environment)


def follow(page, cli, *, run=True):
    """Returns what the commands printed, and the names that the Python made.

    A block that names a file, in a comment in its first two lines, is saved as that.
    """
    said, names = "", {"__name__": "__main__"}
    for language, text in re.findall(r"```(\w+)\n(.*?)```", (DOCS / page).read_text(), re.DOTALL):
        if file := re.match(r"(?:.*\n)?# (\w+\.\w+)\n", text):
            Path(file[1]).write_text(text)
        elif not run:
            continue
        elif language == "python":
            with pytest.MonkeyPatch.context() as patch:
                patch.syspath_prepend(Path.cwd())
                exec(text, names)
        elif language == "sh":
            for line in text.splitlines():
                if line.startswith("rasterloom "):
                    done = cli(*shlex.split(line, comments=True)[1:])
                    assert done.status == 0, done.out + done.err
                    said += done.out
                else:
                    said += shell(line)
    return said, names
