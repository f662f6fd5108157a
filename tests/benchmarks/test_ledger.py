import json
import shlex
from functools import partial
from importlib import import_module
from itertools import groupby
from operator import attrgetter

import pytest

from benchmarks import PARTS, boards, figures, ledger
from benchmarks.ledger import Figure, Ledger, verilog_hash
from benchmarks.markdown import explained, mark

KERNEL = """
from rasterloom.kernel import kernel, u8

@kernel
def tiny(image: u8, {flag}: int = 0):
    return image + {step}
"""


@pytest.mark.parametrize(
    ("text", "same"),
    [
        (
            '// version 2\nwire a;  /* of\n two lines */ wire \\b//c ;\n\n(* k = "//x" *) reg d;',
            True,
        ),
        ('wire e; wire \\b//c ; (* k = "//x" *) reg d;', False),
        ('wire a; wire \\b//e ; (* k = "//x" *) reg d;', False),
        ('wire a; wire \\b//c ; (* k = "//y" *) reg d;', False),
    ],
)
def test_only_comments_and_white_space_are_left_out_of_the_hash(text, same):
    assert (
        verilog_hash(text) == verilog_hash('wire a; wire \\b//c ; (* k = "//x" *) reg d;')
    ) == same


@pytest.mark.full
def test_a_figure_is_marked_and_redone_when_its_circuit_changes_and_only_then(tmp_path):
    source, measured = tmp_path / "tiny.py", []
    design = f"{shlex.quote(str(source))}:tiny --width 4 --height 1 --control none"

    def measure():
        measured.append(source.read_text())
        return {"runs": len(measured)}

    figure = Figure("area", "tiny", measure, [design])
    opened = partial(Ledger, "part", [figure], tmp_path)

    def rewrite(**fields):
        source.write_text(KERNEL.format(**fields))
        ledger.hash_of_generated.cache_clear()  # as in a new process

    def shown():
        recorded = opened().recorded()["area"]["tiny"]
        return explained(f"{recorded['runs']}{mark(recorded)}", recorded)

    rewrite(flag="unused", step=1)
    assert opened().mark() == [*opened().refresh()] == [figure]
    assert (shown(), opened().mark(), [*opened().refresh()]) == ("1", [], [])

    rewrite(flag="renamed", step=1)  # The heading of the Verilog lists the parameters.
    assert (opened().mark(), [*opened().refresh()], shown()) == ([], [], "1")

    rewrite(flag="renamed", step=2)
    assert opened().mark() == [figure]
    assert shown().startswith("1†\n\n† Stale")
    assert ([*opened().refresh()], shown()) == ([figure], "2")


def test_an_interrupted_run_resumes_and_an_undone_change_needs_no_run(tmp_path):
    hashes, interrupted = {"a": "1", "b": "1"}, {"b"}

    def measure(name):
        if name in interrupted:
            raise KeyboardInterrupt
        return {}

    both = [Figure("g", n, partial(measure, n), [n], hashes.get) for n in hashes]
    opened = partial(Ledger, "part", both, tmp_path)
    with pytest.raises(KeyboardInterrupt):
        list(opened().refresh())
    interrupted.clear()
    assert [*opened().refresh()] == both[1:]

    hashes["a"] = "2"
    assert opened().mark() == both[:1]
    hashes["a"] = "1"
    assert ([*opened().refresh()], opened().mark()) == ([], [])
    assert [*opened().refresh(again=True)] == both


def test_another_version_of_the_format_is_refused(tmp_path):
    (tmp_path / "part.json").write_text(json.dumps({"version": 1}))
    with pytest.raises(SystemExit, match="format version 1"):
        Ledger("part", folder=tmp_path)


@pytest.mark.parametrize("stale", [False, True])
def test_each_table_marks_its_figures_if_they_are_stale(stale, monkeypatch):
    def load(part):
        groups = ledger.load(part)
        for each in (each for group in groups.values() for each in group.values()):
            each.stale = stale
        return groups

    for module in {each.__module__ for each in figures.FIGURES}:
        monkeypatch.setattr(f"{module}.load", load)
    assert [each.__name__ for each in figures.FIGURES if ("†" in each()) != stale] == []


DECLARED = {part: import_module(f"benchmarks.{part}").FIGURES for part in PARTS}


@pytest.mark.parametrize("part", PARTS)
def test_each_recorded_figure_is_one_that_is_measured(part):
    recorded = {(group, name) for group, each in ledger.load(part).items() for name in each}
    assert recorded <= {(each.group, each.name) for each in DECLARED[part]}


@pytest.mark.full
@pytest.mark.parametrize("part", PARTS)
def test_a_figure_that_is_not_marked_is_of_the_verilog_as_it_is_now(part, request):
    """The first of each group. All of them take a quarter of an hour, which `--stale` spends."""
    records = Ledger(part)
    groups = groupby(filter(records.claims_fresh, DECLARED[part]), attrgetter("group"))
    claims = [next(group) for _, group in groups]
    if any("CHESSBOARD" in str(each.designs) for each in claims):
        request.getfixturevalue("data")
    stale = [(each.group, each.name) for each in claims if not records.is_fresh(each)]
    assert not stale, "run python -m benchmarks --stale"


@pytest.mark.full
def test_a_boards_hash_covers_its_harness():
    line = "window --window 1 --width 4 --height 1 --board icebreaker --baud"
    usual, again, slow = (boards.hash_of_top(f"{line} {n}") for n in (1000000, 1000000, 115200))
    assert usual == again != slow
