"""The golden model of `flow`, against known motion and against itself in float64."""

import numpy as np
import pytest
from scipy import ndimage
from skimage.data import camera

from benchmarks import sequences
from rasterloom.cores.flow import tuning
from rasterloom.gen.cores.flow import FlowParameters
from rasterloom.sim.golden.flow import flow

METHODS = ("tensor", "ridge", "pyramid")


def field(frame_at, **given):
    p = FlowParameters.resolve(given)
    found = flow(np.array([frame_at(n) for n in range(p.frames)]), tuning(p))
    return found[..., :2] / 2**p.fraction, found[..., 2]


@pytest.mark.parametrize("method", METHODS)
def test_u_is_to_the_right_and_v_down_whatever_the_brightness_does(method):
    texture = ndimage.gaussian_filter(np.random.default_rng(1).normal(110, 150, (64, 80)), 2)
    motion, _ = field(
        lambda n: np.rint(
            ndimage.shift(texture, (-0.25 * n, 0.75 * n), mode="reflect") + 3 * n
        ).astype(int),
        method=method,
    )
    assert abs(motion[16:-16, 16:-16] - (0.75, -0.25)).mean() < 0.03


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("slope", [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_a_singular_tensor_gives_zero_flow_and_zero_confidence(method, slope):
    phase = np.tensordot(slope, np.indices((48, 48)), 1)
    levels = {"levels": 1, "warps": 1} if method == "pyramid" else {}
    motion, confidence = field(
        lambda n: (128 + 100 * np.sin((phase - n) / 3)).astype(int), method=method, **levels
    )
    assert not motion[10:-10, 10:-10].any()
    assert not confidence[10:-10, 10:-10].any()


def test_confidence_rises_by_16_when_contrast_doubles():
    texture = np.random.default_rng(1).integers(0, 128, (32, 32))
    faint, strong = (field(lambda _, gain=gain: gain * texture)[1] for gain in (1, 2))
    assert (strong - faint).mean() == pytest.approx(16, abs=0.5)


@pytest.mark.parametrize("shift", [(0, 16), (-16, 0), (12, -20)])
def test_the_pyramid_recovers_a_long_shift_of_a_photograph(shift):
    motion, _ = field(
        lambda n: np.roll(camera(), np.multiply(shift, n), (0, 1))[100:340, 100:420],
        method="pyramid",
    )
    assert np.linalg.norm(motion - shift[::-1], axis=2).mean() < 1


@pytest.mark.parametrize(
    ("method", "limits"),
    [
        ("tensor", {"yosemite": 12.0, "without sky": 5.5}),
        ("ridge", {"yosemite": 6.8, "without sky": 4.0}),
        ("pyramid", {"yosemite": 5.0, "rubberwhale": 7.0}),
    ],
)
def test_real_scenes_in_fixed_point_and_in_float64(data, method, limits):
    p, errors = FlowParameters.resolve({"method": method}), {int: {}, float: {}}
    for name in ("yosemite", "rubberwhale"):
        frames = sequences.frames(data / "flow" / name, p.frames)
        for kind, found in errors.items():
            motion = flow(frames.astype(kind), tuning(p))[..., :2] / 2**p.fraction
            found |= sequences.score(motion, data / "flow" / name)
    assert errors[int] == pytest.approx(errors[float], abs=0.3)
    assert all(errors[int][name] <= limit for name, limit in limits.items()), errors[int]
