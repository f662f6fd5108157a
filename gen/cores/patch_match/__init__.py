"""`patch-match`: every patch of one frame against every patch of another, at several angles."""

from functools import partial

from rasterloom.gen.backends.amaranth.pipeline import Pipeline
from rasterloom.gen.core import VideoCore
from rasterloom.gen.cores.patch_match.array import SCORE_BITS, datapath
from rasterloom.gen.cores.patch_match.parameters import PatchParameters
from rasterloom.gen.cores.patch_match.sequencer import Sequencer
from rasterloom.gen.parameters import LARGEST_SIDE, technology_for
from rasterloom.hdl.axi.settings import settings_layout
from rasterloom.hdl.stream.chain import output_of
from rasterloom.hdl.video import Channel, VideoPort
from rasterloom.hdl.video.shell import joined

INPUTS = ("first", "second")
_COORDINATE_BITS = (LARGEST_SIDE - 1).bit_length()
_SCORE = Channel("score", 0, SCORE_BITS)
_BEST = (
    _SCORE,
    Channel("runner_up", 32, SCORE_BITS),
    Channel("match", 64, 16),
    Channel("angle", 80, 8),
)
_PAIR = (_SCORE, Channel("angle", 32, 8))


def generate(p: PatchParameters) -> VideoCore:
    p.require_buildable()
    layout = settings_layout(p.settings())
    inputs = tuple(VideoPort(name, f"s_axis_{name}", _row(p)) for name in INPUTS)
    sequencer = Sequencer(p, joined(inputs), settings=layout)
    technology = technology_for(p)
    array = Pipeline(
        partial(datapath, p), output_of(sequencer), technology=technology, settings=layout
    )
    best = p.report == "best"
    return VideoCore.of(
        "patch-match",
        p,
        {"sequencer": sequencer, "array": array},
        inputs=inputs,
        outputs=(VideoPort(p.report, "m_axis", _BEST if best else _PAIR, 1 if best else p.unroll),),
        output_sizes=lambda patches, _: [(1 if best else patches, patches)],
        passes=sequencer.cycles,
    )


def _row(p: PatchParameters) -> tuple[Channel, ...]:
    """Its pixels, and from the next whole byte a word that tells of the patch.

    The flag is `valid`, so that the zeros that pad a short frame match nothing.
    """
    word = -(-p.patch * p.bits // 8) * 8
    return (
        *(Channel(f"pixel{column}", column * p.bits, p.bits) for column in range(p.patch)),
        Channel("x", word, _COORDINATE_BITS),
        Channel("y", word + 16, _COORDINATE_BITS),
        Channel("valid", word + 31, 1),
    )
