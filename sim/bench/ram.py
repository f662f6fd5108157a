"""What the bench's RAM holds: some regions, with nothing between them."""

from rasterloom.sim.bench.steps import Load


class Regions:
    """A store for cocotbext-axi's RAM, which answers an exception with SLVERR."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._regions: list[tuple[Load, bytearray]] = []

    def load(self, step: Load) -> None:
        self._regions.append((step, bytearray(step.content)))

    def _find(self, span: slice) -> tuple[Load, memoryview]:
        for step, content in reversed(self._regions):
            if step.address <= span.start and span.stop <= step.address + len(content):
                return step, memoryview(content)[
                    span.start - step.address : span.stop - step.address
                ]
        raise IndexError(span)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, span: slice) -> bytes:
        return bytes(self._find(span)[1])

    def __setitem__(self, span: slice, content: bytes) -> None:
        step, place = self._find(span)
        if not step.writable:
            raise PermissionError(span)
        place[:] = content
