"""`estimate` against synthesis, `explore`, and the workers that it shares with `sweep`."""

import json
import os
import shlex
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from distributed import LocalCluster
from PIL import Image

import rasterloom
from rasterloom.catalogue import find
from rasterloom.gen.model.cycles import MEMORIES
from rasterloom.gen.targets import RESOURCES
from rasterloom.gen.toolchain import tools
from rasterloom.verbs.batch import BatchOptions, work_out

EXAMPLES = Path(__file__).parents[2] / "examples"
SAD = ("sad", "--window", "3x3", "--width", 100, "--height", 100, "--control", "none")


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("RASTERLOOM_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize("target", ["ecp5-25f", "ice40-up5k"])
@pytest.mark.full
def test_the_estimate_is_near_what_synthesis_makes_and_runs_no_tool(target, monkeypatch):
    given = {"window": "2x3", "width": 1500, "target": target}
    found = rasterloom.synth("conv2d", route=False, **given)
    monkeypatch.delattr(tools, "require")
    guess = rasterloom.estimate("conv2d", **given)
    assert guess.available == found.available
    assert (guess.block_rams, guess.multipliers) == (found.block_rams, found.multipliers)
    for name in RESOURCES[:2]:
        assert getattr(guess, name) == pytest.approx(getattr(found, name), rel=0.15)


@pytest.mark.parametrize("given", [{"window": 3, "fold": 2}, {"window": 1, "unroll": 3}])
@pytest.mark.full
def test_a_streams_cycles_are_exact(given):
    entry = find("sad")
    core = entry.generate(entry.parameters.resolve({"width": 20, "height": 6, **given}))
    counted = entry.simulated_cycles(core, entry.verilog(core).text, MEMORIES["ideal"])
    assert rasterloom.estimate("sad", width=20, height=6, **given).cycles_per_frame == counted


def test_explore_names_the_smallest_design_that_meets_the_goal(cli):
    done = cli("explore", *SAD, "--fps", 30_000, "--cpu-watts", 10, "-o", "study", "--json")
    best, points = done.json["best"], done.json["points"]
    # 300 million pixels a second are too many for two lanes.
    assert (done.status, best["parameters"]["unroll"]) == (0, 3)
    assert 30_000 <= best["fps"] < 30_500
    assert [bool(p["obstacle"]) for p in points] == [True, False, False, False]
    assert best["logic_cells"] == min(p["logic_cells"] for p in points[1:])
    fpga, cpu, native = done.json["devices"]
    assert (fpga["basis"], fpga["joules_per_frame"]) == ("estimated", None)
    assert (cpu["basis"], cpu["joules_per_frame"]) == ("measured", 10 / cpu["fps"])
    assert (native["device"], native["basis"]) == ("all CPU cores, native code", "measured")
    assert Image.open("study/explore.png").width > 500
    made = cli(*shlex.split(done.json["command"])[1:], "--json").json
    assert made["parameters"] == best["parameters"]


@pytest.mark.full
def test_a_slow_goal_folds_a_users_kernel_and_a_route_verifies_it(cli):
    kernel = f"{EXAMPLES / 'unsharp.py'}:unsharp"
    size = "--width", 32, "--height", 8, "--control", "none", "--target", "ice40-hx8k"
    done = cli("explore", kernel, *size, "--fps", 50_000, "--verify", 1, "--json")
    best = done.json["best"]
    assert best["routed"]
    assert best["fmax_mhz"] * 1e6 / best["cycles_per_frame"] >= 50_000
    assert max(p["parameters"]["fold"] for p in done.json["points"]) > 1


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (
            ("--width", 8192, "--window", "1x9", "--target", "ice40-up5k"),
            r"block RAMs of 30; --target",
        ),
        (("--fps", 1e6, "--unroll", 1), "frames a second; no listed part would do"),
        (("--fps", 14_000, "--unroll", 1), "142 MHz is above the 127"),
    ],
)
@pytest.mark.full
def test_when_nothing_will_do_it_says_what_limits_it(cli, words, said):
    done = cli("explore", *SAD, "--fps", 10, "--fold", 1, *words)
    assert (done.status, said in done.out) == (1, True)


@pytest.mark.full
def test_other_parts_are_tried_for_a_users_kernel_that_has_been_timed(cli):
    words = f"{EXAMPLES}/sobel.py:sobel", "--target", "ice40-hx8k", "--unroll", 1, "--fold", 1
    done = cli("explore", *words, "--fps", 300, "--jobs", 2)
    assert (done.status, "would do" in done.out) == (1, True)


@pytest.mark.full
@pytest.mark.parametrize(
    "flags", [("--board", "ulx3s-85f"), ("--omit", "measured", "--side-by-side")], ids=" ".join
)
def test_the_command_that_it_prints_is_taken(cli, monkeypatch, flags):
    small = "--width", 32, "--height", 16, "--disparities", 4, "--unroll", 1
    found = json.loads(cli("explore", "stereo", *small, *flags, "--fps", 30, "--json").out)
    monkeypatch.setattr("rasterloom.verbs.build.implement", lambda *_, **__: sys.exit(0))
    with suppress(SystemExit):
        done = cli(*shlex.split(found["command"])[1:])
        assert done.status == 0, done.err


@pytest.mark.full
def test_a_factor_that_pads_does_not_hide_one_that_meets_the_goal():
    size = {"width": 64, "height": 48, "disparities": 8}
    assert rasterloom.explore("hor-sum", **size, fps=20_000).best["parameters"]["unroll"] == 8


@pytest.mark.full
def test_a_slow_memory_slows_a_video_core():
    given = {"history": "memory", "width": 32, "height": 8, "window": 3}
    slow = rasterloom.estimate("flow", **given, memory_bandwidth=0.1)
    assert slow.limited_by == "memory"
    assert slow.fps * 32 * 8 * 5 <= 0.1e9


def note(entry, p, *, folder, fails=0, waits=0):
    """Leaves a mark for each time that it is worked out."""
    Path(folder, f"{p.unroll}-{os.getpid()}-{time.time_ns()}").touch()
    if p.unroll == fails and not Path(folder, "mended").exists():
        raise rasterloom.ToolError("interrupted")
    while p.unroll == waits and not Path(folder, "mended").exists():
        time.sleep(0.05)
    return {"unroll": p.unroll}


def batch(folder, options, **rest):
    entry = find("sad")
    designs = [entry.parameters.resolve({"unroll": n}) for n in (1, 2, 3, 4)]
    return [
        p["unroll"] for p in work_out(note, entry, designs, options, folder=str(folder), **rest)
    ]


@pytest.mark.full
def test_an_interrupted_batch_resumes(empty_cache, tmp_path):
    with pytest.raises(rasterloom.ToolError, match="interrupted"):
        batch(tmp_path, BatchOptions(jobs=1), fails=3)
    (tmp_path / "mended").touch()
    assert batch(tmp_path, BatchOptions(jobs=1), fails=3) == [1, 2, 3, 4]
    assert [len([*tmp_path.glob(f"{n}-*")]) for n in (1, 2, 3)] == [1, 1, 2]


def test_a_changed_kernel_is_not_taken_for_the_cached_one():
    def kernel(offset):
        def shifted(x):
            return x + offset

        return (entry := find(shifted)).identity(entry.parameters.resolve({}))

    assert kernel(1) == kernel(1) != kernel(2)


@pytest.mark.full
def test_a_cluster_finishes_though_a_worker_is_killed(empty_cache, tmp_path):
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, ThreadPoolExecutor() as beside:
        options = BatchOptions(scheduler=cluster.scheduler_address)
        running = beside.submit(batch, tmp_path, options, waits=2)
        while not (marks := [*tmp_path.glob("2-*")]):
            assert not running.done(), running.result()
            time.sleep(0.05)
        os.kill(int(marks[0].name.split("-")[1]), signal.SIGKILL)
        (tmp_path / "mended").touch()
        assert running.result(timeout=120) == [1, 2, 3, 4]
        assert len([*tmp_path.glob("2-*")]) == 2

        goal = {"width": 32, "height": 8, "fps": 400_000, "scheduler": cluster.scheduler_address}
        assert rasterloom.explore(f"{EXAMPLES / 'unsharp.py'}:unsharp", **goal).ok
