"""Measures the example kernels."""

from benchmarks.record import FULL_HD, routed, save

EXAMPLES = ("blur", "sobel", "unsharp", "median", "harris", "demosaic", "pyramid")


def main() -> None:
    figures = {
        "conv2d": routed("conv2d", "--window", "5x5", "--width", 1024, "--height", 768),
        "examples": {name: routed(f"examples/{name}.py:{name}", *FULL_HD) for name in EXAMPLES},
        "unrolled": {
            name: routed(f"examples/{name}.py:{name}", *FULL_HD, "--unroll", 4, "--no-route")
            for name in EXAMPLES
        },
    }
    save("kernels", figures)


if __name__ == "__main__":
    main()
