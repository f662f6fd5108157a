"""Parameters with which any core of the catalogue is small."""

from rasterloom.catalogue import CATALOGUE

_TINY = {"unroll": 1, "strip": 4, "width": 12, "height": 6, "disparities": 3}
_TINY |= {"clock": 20, "window": 3, "patch": 3, "patches": 4, "angles": 2, "points": 16, "grid": 8}
_TINY |= {"derivative": "1,0,-1", "crosswise": "1,2,1", "weighting": 1, "polynomials": "7,5"}
_TINY |= {"pilots": [[1, 1, 1, -1], [1, -1, 1, 1]], "history": "memory"}
_TINY |= {"frame_store": "off-chip"}


def tiny(core):
    """With a memory port, if the core can need one for itself."""
    given = {n: value for n, value in _TINY.items() if n in CATALOGUE[core].parameters.options()}
    if given.keys() & {"strip", "history", "frame_store"}:
        given["axi_width"] = 64
    return given
