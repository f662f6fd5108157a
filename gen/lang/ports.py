"""How a kernel's inputs and results lie on its ports."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rasterloom.gen.errors import InputError
from rasterloom.gen.ir import DatapathError, Expr
from rasterloom.gen.ir.frames import WHOLE, Anchor
from rasterloom.gen.ir.limits import WIDEST_VALUE
from rasterloom.gen.ir.links import Link, Sent
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.types import output_type
from rasterloom.hdl.axi.settings import Setting, settings_layout
from rasterloom.hdl.video import Channel, VideoPort, video


def sent_to_port(result: Pixels, values: list[Expr], links: Sequence[Link]) -> Sent:
    """What goes to a port. A list's has one more value, which says that items were lost."""
    grid = result.grid if result.level is not None else None
    if result.anchor and grid and grid.kind == "list":
        if grid.largest[1] > 1 or result.anchor != Anchor(0, WHOLE, grid):
            raise DatapathError(
                "a port takes a list with one pixel for each item; emit() that one",
                values[0].node.source,
            )
        values = [*values, *(each.results[0] for each in links if each.name == grid.key)]
    return Sent(values, result.anchor, grid)


def laid_out(result: Pixels, typed: Pixels) -> tuple[tuple[Channel, ...], list[Expr]]:
    """An output's channels and values. With no type, it gets the narrowest that holds `typed`."""
    values: list[Expr] = [*result.values.flat]
    if fields := result.fields:
        pairs = zip(fields.values(), typed.values.flat, strict=True)
        kinds = [output_type([v], kind) for kind, v in pairs]
        offsets = np.cumsum([0, *(kind.bits for kind in kinds)]).tolist()
        channels = tuple(
            replace(kind.channels[0], name=own, offset=offset)
            for own, kind, offset in zip(fields, kinds, offsets, strict=False)
        )
    else:
        kind = output_type([*typed.values.flat], result.declared)[result.shape]
        channels = kind.channels
    return channels, [v.round(c.fraction) for v, c in zip(values, channels, strict=True)]


def _beat_bits(ports: Sequence[VideoPort]) -> int:
    """With each stream's marks of the frame's edges, and a flag."""
    return sum(video(port.pixel, port.lanes).size + 1 for port in ports)


def require_widths(
    inputs: Sequence[VideoPort], outputs: Sequence[VideoPort], settings: Sequence[Setting]
) -> None:
    """Each of these is one signal inside the core."""
    widths = {
        "a beat of the inputs has": _beat_bits(inputs),
        "a beat of the outputs has": _beat_bits(outputs),
        "the registers have": settings_layout(settings).size,
    }
    for what, bits in widths.items():
        if bits > WIDEST_VALUE:
            raise InputError(
                f"{what} {bits:,} bits in all, and {WIDEST_VALUE:,} is the limit; "
                "use fewer or narrower numbers"
            )


def video_ports(
    side: str, channels: Mapping[str, tuple[Channel, ...]], lanes: int
) -> tuple[VideoPort, ...]:
    """A side with one stream leaves it unnamed."""
    return tuple(
        VideoPort(name, f"{side}_{name}" if len(channels) > 1 else side, own, lanes)
        for name, own in channels.items()
    )
