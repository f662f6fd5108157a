"""`stereo`: streaming semi-global matching, with no off-chip memory.

    grey -> 5x5 window -> describe -> fold -> match -> fill -> median across -> median down

Only `match` has lanes. It takes one beat for each `unroll` disparities; the rest take one a pixel.
"""

from collections.abc import Callable
from functools import partial
from math import ceil
from typing import Any

from rasterloom.gen.core import Core, Rate
from rasterloom.gen.cores.stereo import features, match, median
from rasterloom.gen.cores.stereo.fill import HoleFill
from rasterloom.gen.cores.stereo.parameters import StereoParameters
from rasterloom.gen.errors import InputError
from rasterloom.gen.parameters import LEAST_WIDTH
from rasterloom.gen.targets import TARGETS
from rasterloom.hdl.chain import Chain, output_of
from rasterloom.hdl.datapath import Pipeline
from rasterloom.hdl.fold import Fold, folded
from rasterloom.hdl.registers import settings_layout
from rasterloom.hdl.shell import joined
from rasterloom.hdl.video import GREY, RGB, Channel, VideoPort
from rasterloom.hdl.window import Columns, Rows

__all__ = ["StereoParameters", "generate"]

OUTPUT = VideoPort(
    "disparity", "m_axis", (Channel("disparity", 0, 16, signed=True), Channel("measured", 16, 1))
)


def generate(parameters: StereoParameters) -> Core:
    """The stereo core for `parameters`."""
    lowest, width = parameters.min_disparity, parameters.width
    if not -width - parameters.disparities + 1 < lowest < width:
        raise InputError(
            f"--min-disparity {lowest} leaves no pixel of a frame {width} wide a partner; "
            "bring it nearer to 0, or raise --width"
        )
    technology = TARGETS[parameters.target].technology(parameters.clock)
    settings = settings_layout(parameters.settings())
    channels = RGB if parameters.color == "rgb" else GREY
    inputs = tuple(VideoPort(side, f"s_axis_{side}", channels) for side in ("left", "right"))

    def pipeline(function: Callable[..., Any]) -> Callable[[Any], Pipeline]:
        return partial(Pipeline, function, technology=technology, settings=settings)

    stages: dict[str, Any] = {}

    def then(name: str, make: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        layout = output_of([*stages.values()][-1]) if stages else joined(inputs)
        stages[name] = make(layout, *arguments, **options)

    then("grey", pipeline(features.with_grey))
    then("rows", Rows, features.ROWS, max_width=width, border="replicate")
    then("columns", Columns, features.COLUMNS, border="replicate")
    then("describe", pipeline(features.describe))

    phases = parameters.phases
    matcher = pipeline(partial(match.match, parameters))(
        folded(output_of(stages["describe"]), phases)
    )
    # A diagonal path is read (width - 2) * phases + 1 cycles after its last phase was written,
    # which must be at least the turnaround. In narrower frames, each of width - 1 pixels rests.
    full_rate_width = 2 + ceil((matcher.turnaround - 1) / phases)
    rest = matcher.turnaround // (LEAST_WIDTH - 1)
    then(
        "fold",
        Fold,
        phases=phases,
        tail=match.lag(parameters),
        max_width=width,
        full_rate_width=full_rate_width,
        rest=rest,
    )
    stages["match"] = matcher

    then("fill", HoleFill, max_width=width, technology=technology)
    then("enrol", pipeline(median.enrol))
    then("across", Columns, {"voter": median.ACROSS}, border="constant")
    then("median_across", pipeline(median.first_pass))
    then("down", Rows, {"voter": median.DOWN}, max_width=width, border="constant")
    then("median_down", pipeline(partial(median.second_pass, parameters)))

    return Core(
        name="stereo",
        parameters=parameters,
        circuit=Chain(stages, settings=settings),
        inputs=inputs,
        output=OUTPUT,
        rate=Rate(
            cycles_per_pixel=phases,
            full_rate_width=full_rate_width,
            narrow_cycles_per_pixel=phases + max(rest, 1),
        ),
        skew=parameters.skew,
    )
