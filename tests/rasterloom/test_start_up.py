"""A command imports only what it uses."""

import subprocess
import sys

import pytest

from rasterloom.catalogue import CATALOGUE, SUMMARIES

_SCRIPT = """\
import contextlib, sys
before = set(sys.modules)
from rasterloom.cli import execute
with contextlib.suppress(SystemExit):
    assert execute(sys.argv[1:]) == 0
print(*sys.modules.keys() - before, file=sys.stderr)
"""


def imported_by(command):
    words = [sys.executable, "-c", _SCRIPT, *command.split()]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert done.stdout
    return set(done.stderr.split())


@pytest.mark.parametrize("command", ["--version", "--help", "list", "list --json"])
def test_a_command_without_a_core_imports_no_other_package_and_no_circuit(command):
    modules = imported_by(command)
    assert {each.partition(".")[0] for each in modules} - sys.stdlib_module_names == {"rasterloom"}
    assert not modules & {"rasterloom.cores", "rasterloom.hdl", "rasterloom.sim"}


def test_a_command_imports_no_other_core_and_no_other_verb():
    modules = imported_by("generate fft --help")
    assert "rasterloom.cores.radio" in modules
    assert not modules & {"rasterloom.cores.stereo", "rasterloom.verbs.sweep", "matplotlib", "rich"}


def test_every_listed_core_is_in_the_module_that_the_catalogue_names():
    assert {entry.name: entry.summary for entry in CATALOGUE.values()} == SUMMARIES
