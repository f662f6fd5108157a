"""OpenCV's functions, for use in kernels. docs/vision.md lists them, and gen/vision/ has them."""

from rasterloom.gen import vision
from rasterloom.gen.tracebacks import public
from rasterloom.gen.vision import *  # noqa: F403

__all__: list[str] = []
__all__ += vision.__all__

globals().update({name: public(globals()[name], __name__) for name in __all__})
