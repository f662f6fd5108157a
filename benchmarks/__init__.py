"""Measurements that are too slow for the tests. `python -m benchmarks` runs them.

Each of `PARTS` is a module with a list of `FIGURES`, and perhaps a `draw` that makes its chart.
Each of `CHECKS` is a program that tests the compiler itself. No hash can excuse it from a run.
"""

PARTS = (
    "stereo",
    "kernels",
    "vision",
    "buffers",
    "windows",
    "ad_census",
    "ad_census_kernels",
    "ad_census_sweeps",
    "flow",
    "variational",
    "patch_match",
    "views",
    "radio",
    "boards",
    "ports",
    "estimates",
    "closing",
    "loops",
    "compiling",
    "native",
    "recordings",
    "waiting",
)
CHECKS = ("random_kernels",)
