"""The streaming cases that every core must pass, worked out from its ports and its manifest."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add, itemgetter
from typing import Any, TypeAlias

import numpy as np

from rasterloom.gen.core import VideoCore
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import flag
from rasterloom.hdl.axi.settings import DROPPED_BEATS
from rasterloom.hdl.memory import MEMORY_FAULTS
from rasterloom.hdl.video.framing import FAULTS
from rasterloom.sim.beats import Beats, Frame, to_frame
from rasterloom.sim.bench.registers import register_steps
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

Writer: TypeAlias = Callable[[Any], Steps]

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
    writers = _CASES.copy()
    writers["telling_frame_with_stalls"] = partial(telling, telling_width)
    writers["results_in_registers"] = _results_in_registers
    if not core.takes_cameras:
        writers = {name: each for name, each in writers.items() if each not in _OF_CAMERAS}
    if core.edge.inputs[0].plain:
        writers = {name: each for name, each in writers.items() if name not in FAULTS} | _COUNTED
    if core.edge.inputs != core.inputs:
        writers |= {"every_end_of_a_word": every_end, "nearly_whole": partial(_short_packet, 1)}
    return written(writers, partial(SequenceBuilder, core, model, stimulus), seed)


def written(writers: Mapping[str, Writer], builder_of: Callable[..., Any], seed: int) -> list[Case]:
    """Those of the cases that apply. `builder_of` takes a random generator."""
    p = builder_of(None).parameters
    height, width = p.frame
    if p.control == "none" and height * width > LARGEST_FIXED_FRAME:
        flags = " and ".join(map(flag, reversed(p.SIDES)))
        raise InputError(
            f"with --control none every frame of the bench would be {width}x{height}; give "
            f"{flags} for at most {LARGEST_FIXED_FRAME:,} pixels, or check whole frames with `run`"
        )
    planned: list[Case] = []
    for index, (name, write) in enumerate(writers.items()):
        builder = builder_of(np.random.default_rng([seed, index]))
        planned += one_case(name, write, builder)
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

    [case] = one_case(
        "example", write, SequenceBuilder(core, model, stimulus, np.random.default_rng(1))
    )
    return case


def one_case(name: str, write: Writer, builder: SequenceBuilder) -> Iterator[Case]:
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


def telling(width: int, a: SequenceBuilder) -> Steps:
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


def every_end(a: SequenceBuilder) -> Steps:
    """Lines, and so frames, that end at each place in a word, as far as the bench can afford."""
    if a.resizable:
        yield Pace("random", "random")
        yield from a.resize(3)
        for width in range(a.width, a.width + _MOST_ENDS):
            yield from a.resize(3, width)
            yield from a.through(a.scene())


def _cut(a: SequenceBuilder, scene: Sequence[Frame], lines: float) -> tuple[Send, Send]:
    """The beats of its first so many `lines`, and the others."""
    parts = [(each[:cut], each[cut:]) for each in a.beats(scene) for cut in [a.lines(each, lines)]]
    return Send([[early] for early, _ in parts]), Send([[late] for _, late in parts])


def _reset_in_mid_frame(a: SequenceBuilder) -> Steps:
    """A source that marks its frames may go on regardless. Any other is reset too."""
    yield from a.resize()
    (early, late), scene = _cut(a, a.scene(), a.height // 2 + 0.5), a.scene()
    yield from (early, Drain(), Reset())
    a.forget()
    yield from (*a.resize(), *a.enable())
    goes_on = not a.core.edge.inputs[0].plain
    yield from (*[late] * goes_on, *a.through(scene))
    if a.core.registers and goes_on:
        yield Read(DROPPED_BEATS, sum(len(each) for [each] in late.feeds))  # type: ignore[arg-type, misc]


def _malformed(fault: str, a: SequenceBuilder) -> Steps:
    """One input has a bad frame, which must come out as if padded or cut, then a good one."""
    yield from a.resize()
    bad, good = a.scene(), a.scene()
    beats = a.beats(bad)
    whole = beats[victim := int(a.rng.integers(len(beats)))]
    columns = a.lines(whole, 1)
    end = (a.height // 2 + 1) * columns  # of a line in the middle
    # The order in which the beats are sent, and which of them the frame ends up with; -1 is zeros.
    sent, kept = [*range(len(whole))], [*range(len(whole))]
    match fault:
        case "short_line" if columns > 2:
            del sent[end - 2]
            kept[end - 2 : end] = [end - 1, -1]
        case "long_line" if columns > 2:
            sent.insert(end - 1, end - 2)
            kept[end - 1] = end - 2
        case "short_frame" if a.height > 1:
            del sent[-columns:]
            kept[-columns:] = [-1] * columns
        case "long_frame" if len(sent) > 1:
            sent += sent[1:][-columns:]
        case _:
            return
    beats[victim] = whole[sent]
    repaired = whole + Beats.of([(0, 0, 0, 0)], a.core.edge.inputs[victim])
    bad = _with_input(a, bad, victim, repaired[kept])
    rest = [*a.history(), good]
    yield from (Send([[each] for each in beats]), a.send(*rest))
    yield from (a.expect(bad, *rest), flagged(fault))
    if registers := a.core.registers:
        status, bit = registers["status"].offset, 1 << list(FAULTS).index(fault)
        yield from (Read(status, bit), Write(registers["irq_enable"].offset, 0))
        yield from (Write(status, ~bit & 0xFF), Status(frozenset([fault]), irq=False))
        yield from (Write(status, bit), flagged())


def _with_input(a: SequenceBuilder, scene: Sequence[Frame], port: int, beats: Beats) -> list[Frame]:
    """The scene that the circuit gets, if a `port` has these `beats` instead."""
    edge = a.core.edge
    frame = to_frame(beats, edge.inputs[port], a.height, edge.views * a.width)
    return [*scene[:port], *np.hsplit(frame, edge.views), *scene[port + edge.views :]]


def _short_packet(share: float, a: SequenceBuilder) -> Steps:
    """One input's last packet has only a `share` of its bytes, or lacks just one. Zeros follow."""
    yield from a.resize()
    bad, good = a.scene(), a.scene()
    beats = a.beats(bad)
    whole = beats[victim := int(a.rng.integers(len(beats)))]
    port, kept = (
        a.core.edge.inputs[victim],
        whole.keep if whole.keep.size else np.ones((len(whole), 1)),
    )
    count = int(kept.sum())
    if count == 1 or not (port.plain or (port.word_bits and kept[-1].sum() > 1)):
        return
    sent = kept * kept.cumsum().reshape(kept.shape) <= min(max(int(share * count), 1), count - 1)
    sent &= kept > 0
    cut = replace(whole, data=whole.data * sent, keep=whole.keep & sent)
    words = int(sent.any(axis=1).sum())
    beats[victim] = replace(cut, last=cut.last | (np.arange(len(cut)) == words - 1))[:words]
    rest = [*a.history(), good]
    yield from (Send([[each] for each in beats]), a.send(*rest))
    yield a.expect(_with_input(a, bad, victim, cut), *rest)
    yield flagged("short_frame" if port.plain else "short_line")


def _frames_in_one_transfer(a: SequenceBuilder) -> Steps:
    """Only the last frame ends in `tlast`."""
    yield from a.resize()
    scenes = [*a.history(), a.scene(), a.scene(), a.scene()]
    yield Pace("random", "random")
    for_each = zip(*map(a.beats, scenes), strict=True)
    joined = (
        reduce(add, [replace(e, last=e.last & False) for e in own[:-1]]) + own[-1]
        for own in for_each
    )
    yield from (Send([[each] for each in joined]), a.expect(*scenes), flagged())


def _skewed(a: SequenceBuilder) -> Steps:
    """Sources that can stall may be any distance apart."""
    if (inputs := len(a.core.edge.inputs)) > 1:
        yield from a.resize(height=a.core.skew + 4)
        for late in (0, inputs - 1):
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
    feeds: list[list[Beats | int]] = [[settling] if settling else [] for _ in a.core.edge.inputs]
    feeds[-1].append(a.core.skew * a.line_cycles)
    for number, scene in enumerate(scenes):
        for feed, beats in zip(feeds, a.beats(scene), strict=True):
            feed.append(a.frame_cycles if number == lost and feed is feeds[-1] else beats)
            feed.append(max(blanking, a.blanking))
    return Send(feeds, interval=a.pace // a.core.edge.views)


def _cameras(a: SequenceBuilder) -> Steps:
    yield from a.resize(height=a.core.skew + 4)
    scenes = [*a.history(), a.scene(), a.scene()]
    yield from (_filmed(a, scenes), a.expect(*scenes), flagged())


def _dropped_frame(a: SequenceBuilder) -> Steps:
    # A lone frame is noticed once it has run past the skew.
    if len(a.core.edge.inputs) > 1 and a.height >= a.core.skew + 3:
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


def register_map(a: SequenceBuilder) -> Steps:
    return register_steps(a.core)


def _settings_between_frames(a: SequenceBuilder) -> Steps:
    if not (registers := a.core.registers):
        return
    yield from a.resize()
    scene = a.scene()
    (early, late), expected = _cut(a, scene, max(a.height // 2, 1)), a.expect(scene)
    yield from (early, Drain())
    yield from a.tune(a.any_of)
    yield from a.resize(USUAL_HEIGHT - 1, USUAL_WIDTH - 2)
    yield late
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
        yield from (a.send(scene), a.expect(scene), *a.results())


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


_AS_RESET = (_latency, register_map)
_WITHOUT_MEMORY = (_memory_errors, _waiting_for_enable)
_DISABLED = (register_map, _waiting_for_enable)
_BIG = 1 << 30
_MOST_ENDS = 8
_OF_CAMERAS = (
    _cameras,
    _dropped_frame,
    _cameras_cut_short,
    _cameras_blocked,
    _settings_between_camera_frames,
)
# Those that only put whole frames through, and so suit any ports.
WHOLE_FRAMES: dict[str, Writer] = {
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
}
_COUNTED: dict[str, Writer] = {
    "short_transfer": partial(_short_packet, 0.5),
    "shortest_transfer": partial(_short_packet, 0),
    "frames_in_one_transfer": _frames_in_one_transfer,
}
_CASES: dict[str, Writer] = {
    "one_frame_within_latency": _latency,
    **WHOLE_FRAMES,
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
    "register_map": register_map,
    "settings_between_frames": _settings_between_frames,
    "memory_errors": _memory_errors,
    "settings_behind_waiting_frames": _settings_behind_waiting_frames,
    "settings_between_camera_frames": _settings_between_camera_frames,
    "waiting_for_enable": _waiting_for_enable,
}
