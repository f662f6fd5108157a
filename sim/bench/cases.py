"""The streaming cases that every core must pass, worked out from its ports and its manifest."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np

from rasterloom.gen.core import VideoCore
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import flag
from rasterloom.hdl.axi.settings import DROPPED_BEATS
from rasterloom.hdl.memory import MEMORY_FAULTS
from rasterloom.hdl.video.framing import FAULTS
from rasterloom.sim.beats import Frame
from rasterloom.sim.bench.camera_cases import (
    cameras,
    cameras_blocked,
    cameras_cut_short,
    dropped_frame,
    settings_between_camera_frames,
)
from rasterloom.sim.bench.framing_cases import (
    every_end,
    frames_in_one_transfer,
    malformed,
    short_packet,
)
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
    Wait,
    Write,
)

Writer: TypeAlias = Callable[[Any], Steps]

# cocotb manages thousands of cycles a second at best, and the cases come to some 40 frames.
LARGEST_FIXED_FRAME = 1 << 14
_MOST_OUT = 4 * LARGEST_FIXED_FRAME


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
        writers |= {"every_end_of_a_word": every_end, "nearly_whole": partial(short_packet, 1)}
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


def _skewed(a: SequenceBuilder) -> Steps:
    """Sources that can stall may be any distance apart."""
    if (inputs := len(a.core.edge.inputs)) > 1:
        yield from a.resize(height=a.core.skew + 4)
        for late in (0, inputs - 1):
            scene = a.scene()
            feeds: list[Feed] = [[each] for each in a.beats(scene)]
            feeds[late] = [a.frame_cycles, *feeds[late]]
            yield from (Send(feeds), a.expect(scene), flagged())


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
_OF_CAMERAS = (
    cameras,
    dropped_frame,
    cameras_cut_short,
    cameras_blocked,
    settings_between_camera_frames,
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
    "short_transfer": partial(short_packet, 0.5),
    "shortest_transfer": partial(short_packet, 0),
    "frames_in_one_transfer": frames_in_one_transfer,
}
_CASES: dict[str, Writer] = {
    "one_frame_within_latency": _latency,
    **WHOLE_FRAMES,
    "reset_in_mid_frame": _reset_in_mid_frame,
    **{
        fault: partial(malformed, fault)
        for fault in ("short_line", "long_line", "short_frame", "long_frame")
    },
    "skewed_inputs": _skewed,
    "cameras": cameras,
    "dropped_frame": dropped_frame,
    "cameras_cut_short": cameras_cut_short,
    "cameras_blocked": cameras_blocked,
    "register_map": register_map,
    "settings_between_frames": _settings_between_frames,
    "memory_errors": _memory_errors,
    "settings_behind_waiting_frames": _settings_behind_waiting_frames,
    "settings_between_camera_frames": settings_between_camera_frames,
    "waiting_for_enable": _waiting_for_enable,
}
