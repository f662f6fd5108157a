"""A long box sum is a running sum, where that is smaller and costs neither clock nor rate."""

import numpy as np
import pytest

import rasterloom
from rasterloom import kernel as rk
from rasterloom.gen.passes import runs
from tests.gen.lang.circuit import check_circuit

BORDERS = ["replicate", "mirror", "constant", "valid"]


@rk.kernel
def box(a: rk.u8, rows=31, columns=31):
    return rk.window(a, (rows, columns)).sum()


def area(function, **given):
    found = rasterloom.estimate(function, control="none", **given)
    return found.logic_cells + 128 * found.block_rams


@pytest.fixture
def taken(monkeypatch):
    """Small windows take the last running form that is on offer, and this lists those."""
    offered, found = runs._running, []

    def last(*arguments):
        found.extend(forms := offered(*arguments)[-1:])
        return forms

    monkeypatch.setattr(runs, "_SHORTEST", 3)
    monkeypatch.setattr(runs, "_running", last)
    monkeypatch.setattr(runs, "_cost", lambda nodes, _: -len(runs.loops(nodes)))
    return found


def scenes(height, width):
    noise = np.random.default_rng(width).integers(0, 256, (height, width, 1))
    return [[noise], [np.full_like(noise, 255)], [noise[::-1]]]


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("unroll", [1, pytest.param(3, marks=pytest.mark.full)])
def test_both_sums_start_afresh_in_each_row_and_frame(taken, border, unroll):
    given = {"rows": 4, "columns": 7, "border": border, "border_value": -3, "unroll": unroll}
    check_circuit(box, scenes(5, 16 * unroll + 1), idle=0.2, **given)
    assert len(taken) == 2


@pytest.mark.parametrize("border", ["replicate", "constant"])
@pytest.mark.parametrize("width", [6, 7])
def test_only_a_frame_larger_than_the_reach_has_one(taken, border, width):
    check_circuit(box, scenes(2, width), rows=1, columns=13, border=border, border_value=300)
    assert len(taken) == (width > 6)


def test_a_window_of_a_cropped_image_starts_at_its_margin(taken):
    def nested(a: rk.u8):
        return rk.window(rk.window(a, 3).max(), (3, 5)).sum()

    check_circuit(nested, scenes(6, 16), border="valid")
    assert len(taken) == 2


def test_a_box_costs_what_a_running_sum_by_hand_does():
    def running(image, dy, dx, bits):
        change = image - rk.offset(image, 31 * dy, 31 * dx, border="constant")
        return rk.recur(lambda before: rk.wrap(before + change, rk.UInt(bits)), dy=dy, dx=dx)

    by_hand = rk.kernel(lambda a: running(running(a, -1, 0, 13), 0, -1, 18))
    assert area(box, border="valid") <= 1.1 * area(by_hand)
    assert area(box, border="constant") <= 1.1 * area(by_hand)


@pytest.mark.parametrize("given", [{"clock": 400}, {"clock": 300, "unroll": 4}])
def test_no_loop_is_built_that_misses_the_clock(given, caplog):
    area(box, rows=1, **given)
    assert "loop" not in caplog.text


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("columns", [1, 31])
def test_the_narrowest_frame_keeps_its_rate(border, columns, monkeypatch):
    def narrowest():
        core = box.core(box.parameters.resolve({"border": border, "columns": columns}))
        return core.rate.narrow_cycles_per_beat, [each.values for each in core.settings]

    found = narrowest()
    monkeypatch.setattr(runs, "_running", lambda *_: [])
    assert found == narrowest()
