"""Measures the sliding-window cores and the example kernels."""

from typing import Any

from benchmarks.record import ROOT, save, timed

EXAMPLES = ("blur", "sobel", "unsharp", "median", "harris", "demosaic", "pyramid")
FULL_HD = ("--width", 1920, "--height", 1080)
_KEYS = ("logic_cells", "flip_flops", "block_rams", "multipliers", "fmax_mhz", "fps", "problem")


def routed(core: str, *flags: object) -> dict[str, Any]:
    ran = timed("synth", core, *flags, "--control", "none", cwd=ROOT)
    return {"command": ran.command, **{key: ran.answer[key] for key in _KEYS}}


def main() -> None:
    figures = {
        "conv2d": routed("conv2d", "--window", "5x5", "--width", 1024, "--height", 768),
        "examples": {name: routed(f"examples/{name}.py:{name}", *FULL_HD) for name in EXAMPLES},
        "unrolled": routed("examples/blur.py:blur", *FULL_HD, "--unroll", 4),
    }
    save("kernels", figures)


if __name__ == "__main__":
    main()
