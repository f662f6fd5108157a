"""The streaming cases that every core must pass, worked out from its ports and its manifest."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter

import numpy as np

from rasterloom.gen.core import VideoCore
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import flag
from rasterloom.hdl.axi.settings import DROPPED_BEATS
from rasterloom.hdl.memory import MEMORY_FAULTS
from rasterloom.hdl.video.framing import FAULTS
from rasterloom.sim.beats import Beats, Frame, to_frame
from rasterloom.sim.bench.registers import register_steps, result_steps
from rasterloom.sim.bench.sequences import (
    USUAL_HEIGHT,
    USUAL_WIDTH,
    Model,
    SequenceBuilder,
    Steps,
    Stimulus,
    flagged,
)
from rasterloom.sim.bench.steps import (
    Case,
    Drain,
    Feed,
    Pace,
    Read,
    Recover,
    Reset,
    Send,
    SinkPace,
    SourcePace,
    Status,
    Wait,
    Write,
)

# cocotb manages thousands of cycles a second at best, and the cases come to some 40 frames.
LARGEST_FIXED_FRAME = 1 << 14
_MOST_OUT = 4 * LARGEST_FIXED_FRAME
_OVERFLOWING = (12, 24)  # more than the queues of a core that is no wider
_LONG_FRAME = (6, 24)
_LONGEST_WRITE = 150  # cycles, with the stalls that the driver puts on the register bus


def cases(
    core: VideoCore, model: Model, stimulus: Stimulus, *, seed: int, telling_width: int = 0
) -> list[Case]:
    """Every case that applies to `core`. A case depends on the seed, and not on the others.

    Most use narrow frames. A frame of `telling_width` brings all of the circuit into play.
    """
    p, (height, width) = core.parameters, core.parameters.frame
    if p.control == "none" and height * width > LARGEST_FIXED_FRAME:
        flags = " and ".join(map(flag, reversed(p.SIDES)))
        raise InputError(
            f"with --control none every frame of the bench would be {width}x{height}; give "
            f"{flags} for at most {LARGEST_FIXED_FRAME:,} pixels, or check whole frames with `run`"
        )
    planned: list[Case] = []
    writers = _CASES.copy()
    writers["telling_frame_with_stalls"] = partial(_telling, telling_width)
    writers["results_in_registers"] = _results_in_registers
    for index, (name, write) in enumerate(writers.items()):
        builder = SequenceBuilder(core, model, stimulus, np.random.default_rng([seed, index]))
        planned += _written(name, write, builder)
        if not index and max(builder.core.output_beats(builder.height, builder.width)) > _MOST_OUT:
            raise InputError(
                f"this core gives over {_MOST_OUT:,} beats even for a small frame, which is too "
                "many for the bench; make that size a register, or check whole frames with `run`"
            )
    return planned


def example(core: VideoCore, model: Model, stimulus: Stimulus, *, telling_width: int) -> Case:
    """Two small frames or, if the size is frozen, one of that size however large."""

    def write(a: SequenceBuilder) -> Steps:
        yield from a.resize(width=telling_width if telling_width > USUAL_WIDTH else None)
        yield from a.through(*(a.scene() for _ in range(1 + a.resizable)))

    [case] = _written(
        "example", write, SequenceBuilder(core, model, stimulus, np.random.default_rng(1))
    )
    return case


def _written(
    name: str, write: Callable[[SequenceBuilder], Steps], builder: SequenceBuilder
) -> Iterator[Case]:
    """The case, if it applies."""
    # An array's reset values may be zeros, which would tell nothing.
    loading = [] if write in _AS_RESET else [*builder.tune(builder.any_of, singles=False)]
    if steps := list(write(builder)):
        storing = [] if write in _WITHOUT_MEMORY else [*builder.store()]
        enabling = [] if write in _DISABLED else [*builder.enable()]
        steps = storing + loading + enabling + steps
        silence = builder.drain_cycles
        yield Case(name, steps, silence, 4 * (silence + builder.widest_frame_cycles))


def _latency(a: SequenceBuilder) -> Steps:
    yield from a.resize(height=12)
    scene = a.scene()
    latency = a.core.wait_cycles(a.height, a.width)
    yield Wait(a.core.loading_cycles)
    yield from (a.send(scene), a.expect(scene, within=a.frame_cycles + latency), flagged())


def _paced(sources: SourcePace, sink: SinkPace, frames: int, a: SequenceBuilder) -> Steps:
    yield from a.resize()
    yield Pace(sources, sink)
    yield from a.through(*(a.scene() for _ in range(frames)))


def _telling(width: int, a: SequenceBuilder) -> Steps:
    if width > USUAL_WIDTH and a.resizable:
        yield from a.resize(width=width)
        yield Pace("random", "random")
        yield from a.through(a.scene())


def _white_then_black(a: SequenceBuilder) -> Steps:
    yield from a.resize()
    yield from a.through(a.pattern(True), a.pattern(False))


def _extremes(a: SequenceBuilder) -> Steps:
    yield from a.resize()
    board = np.indices((a.height, a.width)).sum(axis=0) % 2 == 1
    yield from a.tune(itemgetter(-1))
    yield from a.through(a.pattern(board, ~board), a.pattern(True, False), a.scene())
    yield from a.tune(itemgetter(0))
    yield from a.through(a.scene())


def _sized(height: int, width: int, a: SequenceBuilder) -> Steps:
    if a.resizable:
        yield from a.resize(height, width)
        yield from a.through(a.scene())


def _smallest(a: SequenceBuilder) -> Steps:
    if a.resizable:
        yield from a.resize(1, 1)
        yield from a.through(a.scene(), a.scene(), a.scene())


def _reset_in_mid_frame(a: SequenceBuilder) -> Steps:
    yield from a.resize()
    cut = max(a.height // 2 * a.columns + a.columns // 2, 1)
    interrupted, scene = a.beats(a.scene()), a.scene()
    yield from (Send([[each[:cut]] for each in interrupted]), Drain(), Reset())
    a.forget()
    yield from (*a.resize(), *a.enable())
    yield Send([[each[cut:]] for each in interrupted])
    yield from a.through(scene)
    if a.core.registers:
        yield Read(DROPPED_BEATS, sum(len(each[cut:]) for each in interrupted))


def _malformed(fault: str, a: SequenceBuilder) -> Steps:
    """One input has a bad frame, which must come out as if padded or cut, then a good one."""
    yield from a.resize()
    bad, good = a.scene(), a.scene()
    beats, victim = a.beats(bad), int(a.rng.integers(len(bad)))
    port, whole = a.core.inputs[victim], beats[victim]
    end = (a.height // 2 + 1) * a.columns  # of a line in the middle
    # The order in which the beats are sent, and which of them the frame ends up with; -1 is zeros.
    sent, kept = [*range(len(whole))], [*range(len(whole))]
    match fault:
        case "short_line" if a.columns > 2:
            del sent[end - 2]
            kept[end - 2 : end] = [end - 1, -1]
        case "long_line" if a.columns > 2:
            sent.insert(end - 1, end - 2)
            kept[end - 1] = end - 2
        case "short_frame" if a.height > 1:
            del sent[-a.columns :]
            kept[-a.columns :] = [-1] * a.columns
        case "long_frame" if len(sent) > 1:
            sent += sent[1:][-a.columns :]
        case _:
            return
    beats[victim] = whole[sent]
    repaired = whole + Beats.of([(0, 0, 0)], port)
    bad[victim] = to_frame(repaired[kept], port, a.height, a.width)
    rest = [*a.history(), good]
    yield from (Send([[each] for each in beats]), a.send(*rest))
    yield from (a.expect(bad, *rest), flagged(fault))
    if registers := a.core.registers:
        status, bit = registers["status"].offset, 1 << list(FAULTS).index(fault)
        yield from (Read(status, bit), Write(registers["irq_enable"].offset, 0))
        yield from (Write(status, ~bit & 0xFF), Status(frozenset([fault]), irq=False))
        yield from (Write(status, bit), flagged())


def _skewed(a: SequenceBuilder) -> Steps:
    """Sources that can stall may be any distance apart."""
    if len(a.core.inputs) > 1:
        yield from a.resize(height=a.core.skew + 4)
        for late in (0, len(a.core.inputs) - 1):
            scene = a.scene()
            feeds: list[Feed] = [[each] for each in a.beats(scene)]
            feeds[late] = [a.frame_cycles, *feeds[late]]
            yield from (Send(feeds), a.expect(scene), flagged())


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
    feeds: list[list[Beats | int]] = [[settling] if settling else [] for _ in a.core.inputs]
    feeds[-1].append(a.core.skew * a.line_cycles)
    for number, scene in enumerate(scenes):
        for feed, beats in zip(feeds, a.beats(scene), strict=True):
            feed.append(a.frame_cycles if number == lost and feed is feeds[-1] else beats)
            feed.append(max(blanking, a.blanking))
    return Send(feeds, interval=a.pace)


def _cameras(a: SequenceBuilder) -> Steps:
    yield from a.resize(height=a.core.skew + 4)
    scenes = [*a.history(), a.scene(), a.scene()]
    yield from (_filmed(a, scenes), a.expect(*scenes), flagged())


def _dropped_frame(a: SequenceBuilder) -> Steps:
    # A lone frame is noticed once it has run past the skew.
    if len(a.core.inputs) > 1 and a.height >= a.core.skew + 3:
        yield from a.resize(height=a.core.skew + 3)
        first, lost, last = a.scene(), a.scene(), a.scene()
        yield from (_filmed(a, [first, lost, last], lost=1), a.expect(first, last))
        yield flagged("overrun", "dropped_frame")


def _cameras_cut_short(a: SequenceBuilder) -> Steps:
    """Padding takes time that cameras do not give, so one more frame may be lost. No more may."""
    yield from a.resize(*_OVERFLOWING)
    if a.height > 1:
        short, lost = [each[: a.height // 4 + 1] for each in a.scene()], a.scene()
        rest = [*a.history(), a.scene()]
        yield from (_filmed(a, [short, lost, *rest]), *a.recovered(*rest))


def _cameras_blocked(a: SequenceBuilder) -> Steps:
    yield from a.resize(*_OVERFLOWING)
    yield from (Pace("eager", "blocked"), _filmed(a, [a.scene(), a.scene()]), Drain())
    yield from (Pace("eager", "eager"), Recover())
    rest = [*a.history(), a.scene()]
    yield from (_filmed(a, rest), *a.recovered(*rest))


def _memory_errors(a: SequenceBuilder) -> Steps:
    """Memory refuses everything. Frames still pass, and are exact again once it answers."""
    if a.core.bus:
        yield from a.resize()
        yield from (a.send(*a.history(), a.scene()), Recover(), flagged(*MEMORY_FAULTS))
        rest = [*a.history(), a.scene()]
        yield from (*a.store(), a.send(*rest), *a.recovered(*rest))


def _register_map(a: SequenceBuilder) -> Steps:
    return register_steps(a.core)


def _settings_between_frames(a: SequenceBuilder) -> Steps:
    if not (registers := a.core.registers):
        return
    yield from a.resize()
    scene = a.scene()
    beats, expected = a.beats(scene), a.expect(scene)
    cut = max(a.height // 2, 1) * a.columns
    yield from (Send([[each[:cut]] for each in beats]), Drain())
    yield from a.tune(a.any_of)
    yield from a.resize(USUAL_HEIGHT - 1, USUAL_WIDTH - 2)
    yield Send([[each[cut:]] for each in beats])
    scene = a.scene()
    yield from (a.send(scene), expected, a.expect(scene))

    held = a.expect(scene)
    yield Write(registers["hold"].offset, 1)
    yield from a.tune(a.any_of)
    yield from (a.send(scene), held, Write(registers["hold"].offset, 0))
    yield from a.through(scene)
    yield Read(registers["frames"].offset, a.frames)


def _settings_behind_waiting_frames(a: SequenceBuilder) -> Steps:
    """The output is slow, so each change is written while the frame before it still waits."""
    if a.core.registers:
        yield Pace("eager", "reluctant")
        expected = []
        for height, width in ((USUAL_HEIGHT, None), (2, 1), (3, 2)):
            yield from (*a.resize(height, width), *a.tune(a.any_of, arrays=False))
            scene = a.scene()
            yield from (a.send(scene), Drain())
            expected.append(a.expect(scene))
        yield from expected
        yield flagged()


def _settings_between_camera_frames(a: SequenceBuilder) -> Steps:
    """Settings are released during one frame, and the next follows after `drain_cycles`."""
    if registers := a.core.registers:
        yield from a.resize(*_LONG_FRAME)
        first, second, hold = a.scene(), a.scene(), registers["hold"].offset
        before, drain = a.expect(first), a.drain_cycles  # Settings may change an output's size.
        yield from (Write(hold, 1), *a.tune(a.any_of), Wait(a.core.loading_cycles))
        blanking = max(drain, _LONGEST_WRITE + drain - a.frame_cycles)
        yield from (_filmed(a, [first, second], blanking=blanking, is_settled=True), Write(hold, 0))
        yield from (before, a.expect(second), flagged())


def _results_in_registers(a: SequenceBuilder) -> Steps:
    for _ in range(2 * bool(a.core.results)):
        yield from a.resize()
        scene = a.scene()
        yield from (a.send(scene), expected := a.expect(scene))
        for name, readable in a.core.results.items():
            frame = expected.frames[0][a.core.outputs.index(readable.port)]
            yield from result_steps(a.core.registers[name], readable, frame)


def _waiting_for_enable(a: SequenceBuilder) -> Steps:
    """There is no memory at first, so any access would show in the status."""
    if a.core.enabling:
        yield from a.resize()
        for _ in range(2):
            done, scenes = a.frames, [*a.history(), a.scene()]
            yield from (*a.enable(False), a.send(*scenes), Wait(a.frame_cycles + a.drain_cycles))
            yield from (flagged(), Read(a.core.registers["frames"].offset, done))
            yield from a.set(memory_page=a.any_of(a.settings["memory_page"].values))
            yield from (*a.enable(), a.expect(*scenes), flagged())


_AS_RESET = (_latency, _register_map)
_WITHOUT_MEMORY = (_memory_errors, _waiting_for_enable)
_DISABLED = (_register_map, _waiting_for_enable)
_BIG = 1 << 30
_CASES: dict[str, Callable[[SequenceBuilder], Steps]] = {
    "one_frame_within_latency": _latency,
    "back_to_back": partial(_paced, "eager", "eager", 2),
    "sparse_input": partial(_paced, "sparse", "eager", 1),
    "random_output_stalls": partial(_paced, "eager", "random", 2),
    "sparse_input_and_stalls": partial(_paced, "sparse", "random", 1),
    "random_input_and_stalls": partial(_paced, "random", "random", 2),
    "every_beat_held": partial(_paced, "eager", "reluctant", 1),
    "white_black_silence": _white_then_black,
    "extreme_images_and_settings": _extremes,
    "smallest_frame": _smallest,
    "widest_frame": partial(_sized, 2, _BIG),
    "tallest_frame": partial(_sized, _BIG, 1),
    "reset_in_mid_frame": _reset_in_mid_frame,
    **{
        fault: partial(_malformed, fault)
        for fault in ("short_line", "long_line", "short_frame", "long_frame")
    },
    "skewed_inputs": _skewed,
    "cameras": _cameras,
    "dropped_frame": _dropped_frame,
    "cameras_cut_short": _cameras_cut_short,
    "cameras_blocked": _cameras_blocked,
    "register_map": _register_map,
    "settings_between_frames": _settings_between_frames,
    "memory_errors": _memory_errors,
    "settings_behind_waiting_frames": _settings_behind_waiting_frames,
    "settings_between_camera_frames": _settings_between_camera_frames,
    "waiting_for_enable": _waiting_for_enable,
}
