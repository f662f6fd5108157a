"""The ports that every block in a stream has."""

from typing import Any

from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out


class StreamBlock(wiring.Component):
    """Takes beats of `layout` on `i`, and gives `output` on `o`. Any `more` ports follow."""

    i: stream.Interface
    o: stream.Interface
    settings: Any

    def __init__(self, layout: Any, output: Any, settings: Any = None, **more: Any) -> None:
        streams = {"i": In(stream.Signature(layout)), "o": Out(stream.Signature(output))}
        super().__init__(streams | ({} if settings is None else {"settings": In(settings)}) | more)
