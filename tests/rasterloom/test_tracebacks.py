import pickle
import re
import subprocess
import sys
import traceback
from functools import partial

import numpy as np
import pytest

import rasterloom
from rasterloom import InputError
from rasterloom import kernel as rk
from rasterloom.gen.lang import design, spatial
from rasterloom.kernel import kernel, u8

IMAGE = np.zeros((8, 16), np.uint8)


def printed(call, kind=InputError):
    """The lines of source in the traceback, below this function's own."""
    with pytest.raises(kind) as caught:
        call()
    text = "".join(traceback.format_exception(caught.value))
    frames = re.findall(r'^  File "(.*)", line \d+, in .*\n(?:    (.*))?', text, re.MULTILINE)
    return text, frames[1:]


def branches(a: u8):
    return a if a > 3 else 0  # wrong


def misspelt(a: u8):
    return a + offest  # wrong  # noqa: F821


def bad_shape(a: u8):
    return rk.window(a, 3).reshape(7)  # wrong


def bad_numpy(a: u8):
    return a + np.linalg.inv(np.zeros((2, 2)))  # wrong


def overflows(a: u8) -> u8:
    return a + 1  # wrong


def returns_nothing(a: u8):  # wrong
    pass


def breaks_its_word(a: u8):
    return (a + 1).within(5, 9)  # wrong


WRONG = [branches, misspelt, bad_shape, bad_numpy, overflows, returns_nothing, breaks_its_word]


@pytest.mark.parametrize("own", WRONG)
@pytest.mark.parametrize("verb", [False, True])
def test_a_mistake_shows_the_call_and_the_kernel_line_alone(own, verb):
    call = partial(rasterloom.run, own, backend="model") if verb else kernel(own)
    text, [(file, line)] = printed(partial(call, IMAGE))
    assert file == __file__
    assert "# wrong" in line
    assert text.count("Traceback") == 1


def test_each_of_the_users_functions_on_the_way_is_shown():
    inner = kernel(misspelt)

    def outer(a: u8):
        return rk.recur(lambda before: inner(a), dx=-1)

    _, frames = printed(partial(rasterloom.generate, outer))
    assert [line.split()[1][:8] for _, line in frames] == ["rk.recur", "rk.recur", "a"]


def test_a_mistake_in_a_reference_or_in_a_kernel_file_shows_its_line(tmp_path):
    checked = kernel(lambda a: a, reference=lambda a: 1 // 0)
    _, [(_, line)] = printed(partial(rasterloom.run, checked, IMAGE, backend="model"))
    assert "1 // 0" in line
    (path := tmp_path / "random.py").write_text("import numpy\nnumpy.load('missing.npy')\n")
    _, frames = printed(partial(rasterloom.estimate, f"{path}:f"))
    assert frames == [(str(path), "numpy.load('missing.npy')")]


@pytest.mark.parametrize(
    "call",
    [
        partial(rk.UInt, 99),
        partial(u8.__getitem__, 0),
        partial(rk.window, IMAGE, 3),
        partial(kernel, 3),
        partial(rasterloom.generate, "stereo", unroll=-1),
    ],
)
def test_a_bad_call_has_nothing_below_it(call):
    assert printed(call)[1] == []


def test_the_switch_shows_everything(monkeypatch, cli):
    monkeypatch.setenv("RASTERLOOM_TRACEBACK", "full")
    text, _ = printed(partial(kernel(misspelt), IMAGE))
    assert "design.py" in text
    assert "direct cause" in text
    assert "catalogue.py" in cli("generate", "no-such-core").err


def test_a_fault_of_the_library_keeps_its_frames(monkeypatch):
    own = partial(kernel(lambda a: rk.downsample(a)), IMAGE)
    with monkeypatch.context() as patch:
        patch.setattr(design, "evaluate_frames", None)
        assert "design.py" in printed(own, TypeError)[0]
    monkeypatch.delattr(spatial, "_resampled")  # while the user's function is running
    assert "spatial.py" in printed(own)[0]


def test_public_functions_still_pickle():
    for each in (rasterloom.run, rk.window):
        assert pickle.loads(pickle.dumps(each)) is each


_CELLS = '''
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance(colors="nocolor")
shell.run_cell("""import numpy as np
from rasterloom.kernel import *
@kernel
def early(a):
    return a + offest
@kernel
def late(a) -> u8:
    return a + 1000""", store_history=True)
for name in ("early", "late"):
    shell.run_cell(f"{name}(np.zeros((8, 16), int))", store_history=True)
'''


def test_ipython_shows_only_the_cells(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    done = subprocess.run(
        [sys.executable, "-c", _CELLS], capture_output=True, text=True, timeout=120
    )
    assert re.findall(r"^-+> +\d+ +(.*)", done.stdout, re.MULTILINE) == [
        "early(np.zeros((8, 16), int))",
        "return a + offest",
        "late(np.zeros((8, 16), int))",
        "return a + 1000",
    ], done.stdout + done.stderr
