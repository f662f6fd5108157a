"""The cases with sources that cannot wait, at the least blanking that the manifest allows."""

from collections.abc import Sequence

from rasterloom.sim.beats import Beats, Frame
from rasterloom.sim.bench.sequences import (
    SequenceBuilder,
    Steps,
    flagged,
)
from rasterloom.sim.bench.steps import (
    Drain,
    Pace,
    Recover,
    Send,
    Wait,
    Write,
)

_OVERFLOWING = (12, 24)  # more than the queues of a core that is no wider
_LONG_FRAME = (6, 24)
_LONGEST_WRITE = 150  # cycles, with the stalls that the driver puts on the register bus


def _filmed(
    a: SequenceBuilder,
    scenes: Sequence[Sequence[Frame]],
    *,
    lost: int | None = None,
    blanking: int = 0,
    is_settled: bool = False,
) -> Send:
    """The last input lags by the largest skew, and misses the scene numbered `lost`."""
    settling = 0 if is_settled else a.core.loading_cycles
    feeds: list[list[Beats | int]] = [[settling] if settling else [] for _ in a.core.edge.inputs]
    feeds[-1].append(a.core.skew * a.line_cycles)
    for number, scene in enumerate(scenes):
        for feed, beats in zip(feeds, a.beats(scene), strict=True):
            feed.append(a.frame_cycles if number == lost and feed is feeds[-1] else beats)
            feed.append(max(blanking, a.blanking))
    return Send(feeds, interval=a.pace // a.core.edge.views)


def cameras(a: SequenceBuilder) -> Steps:
    yield from a.resize(height=a.core.skew + 4)
    scenes = [*a.history(), a.scene(), a.scene()]
    yield from (_filmed(a, scenes), a.expect(*scenes), flagged())


def dropped_frame(a: SequenceBuilder) -> Steps:
    # A lone frame is noticed once it has run past the skew.
    if len(a.core.edge.inputs) > 1 and a.height >= a.core.skew + 3:
        yield from a.resize(height=a.core.skew + 3)
        first, lost, last = a.scene(), a.scene(), a.scene()
        yield from (_filmed(a, [first, lost, last], lost=1), a.expect(first, last))
        yield flagged("overrun", "dropped_frame")


def cameras_cut_short(a: SequenceBuilder) -> Steps:
    """Padding takes time that cameras do not give, so one more frame may be lost. No more may."""
    yield from a.resize(*_OVERFLOWING)
    if a.height > 1:
        short, lost = [each[: a.height // 4 + 1] for each in a.scene()], a.scene()
        rest = [*a.history(), a.scene()]
        yield from (_filmed(a, [short, lost, *rest]), *a.recovered(*rest))


def cameras_blocked(a: SequenceBuilder) -> Steps:
    yield from a.resize(*_OVERFLOWING)
    yield from (Pace("eager", "blocked"), _filmed(a, [a.scene(), a.scene()]), Drain())
    yield from (Pace("eager", "eager"), Recover())
    rest = [*a.history(), a.scene()]
    yield from (_filmed(a, rest), *a.recovered(*rest))


def settings_between_camera_frames(a: SequenceBuilder) -> Steps:
    """Settings are released during one frame, and the next follows after `drain_cycles`."""
    if registers := a.core.registers:
        yield from a.resize(*_LONG_FRAME)
        first, second, hold = a.scene(), a.scene(), registers["hold"].offset
        before, drain = a.expect(first), a.drain_cycles  # Settings may change an output's size.
        yield from (Write(hold, 1), *a.tune(a.any_of), Wait(a.core.loading_cycles))
        blanking = max(drain, _LONGEST_WRITE + drain - a.frame_cycles)
        yield from (_filmed(a, [first, second], blanking=blanking, is_settled=True), Write(hold, 0))
        yield from (before, a.expect(second), flagged())
