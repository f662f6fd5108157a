"""The measured figures of `stereo`, `rectify` and `view`."""

from benchmarks.ledger import load
from benchmarks.markdown import ROUTED, mark, routed, table, timed_on
from benchmarks.middlebury import MASKS, PAIRS


def _matcher(name: str) -> str:
    return f"`{name}`" if name.islower() else name


def stereo_accuracy() -> str:
    rows = (
        (
            _matcher(name) + mark(each),
            *(
                " / ".join(f"{pair['bad'][m]:.2f}" for m in MASKS)
                for pair in each["pairs"].values()
            ),
            f"**{each['mean']:.2f}**",
        )
        for name, each in load("stereo")["middlebury"].items()
    )
    return table(("", *PAIRS, "mean"), rows)


def stereo_scenes() -> str:
    scenes = load("stereo")["scenes"]
    keys = ("bad_1_percent", "bad_2_percent", "mean_error_pixels")
    rows = (
        (
            _matcher(name) + mark(each),
            *(" / ".join(f"{s[k]:.2f}" for k in keys) for s in each.values()),
        )
        for name, each in scenes.items()
    )
    return table(("", *scenes["StereoSGBM"]), rows)


def stereo_routed() -> str:
    record = load("stereo")
    rows = [
        (
            f"`{flags}`{mark(each)}",
            *routed(each),
            *(
                f"{each['cycles_per_frame']:,}",
                f"{each['fps']:.1f}",
                f"{each['mde_per_second']:,.0f}",
            ),
            f"{each['mde_per_second'] / each['logic_cells'] * 1000:.0f}",
        )
        for flags, each in record["routed"].items()
    ]
    sgbm = record["speed"]["StereoSGBM"]
    cpu = f"{sgbm['fps']:.1f}", f"{sgbm['mde_per_second']:,.0f}"
    rows.append(("StereoSGBM, one thread", *[""] * 6, *cpu, ""))
    header = ("", *ROUTED, "cycles a frame", "fps", "MDE/s", "for 1,000 cells")
    return table(header, rows) + timed_on(sgbm)


def explored() -> str:
    found = load("stereo")["explored"]["720p"]
    guess, route = found["estimated"], found["routed"]
    return (
        f"`{found['command']}` takes {found['seconds']:.0f} s from an empty cache. It names "
        f"`--unroll {guess['parameters']['unroll']} --clock {guess['parameters']['clock']:g}`, in "
        f"{guess['logic_cells']:,} cells and {guess['block_rams']} block RAMs. Routed, that takes "
        f"{route['logic_cells']:,} and {route['block_rams']}, at {route['fmax_mhz']:.1f} MHz."
    ) + mark(found)


def stereo_simulated() -> str:
    fast = load("stereo")["middlebury"]["fast"]
    rows = (
        (
            name + mark(fast),
            f"{e['cycles']:,}",
            f"{e['cycles_per_second']:,.0f}",
            f"{e['seconds']:.1f}",
        )
        for name, e in fast["pairs"].items()
    )
    return table(("pair", "cycles", "cycles a second", "whole command, s"), rows) + timed_on(fast)


def hierarchy() -> str:
    runs = load("views")["hierarchy"]
    rows = (
        (f"`{flags}`{mark(e)}", *(f"{bad:.2f}" for bad in e.values())) for flags, e in runs.items()
    )
    return table(("off by over 2 pixels, %", *runs["--downsample 1"]), rows)


def rectified() -> str:
    keys = ("map_error_pixels", "rows_apart", "corners_within_1_percent")
    rows = (
        (n + mark(e), *(f"{e[k]:.2f}" for k in keys))
        for n, e in load("views")["chessboard"].items()
    )
    return table(("pair", "map's error, pixels", "rows apart", "corners within 1 pixel, %"), rows)


def views() -> str:
    cones = load("views")["cones"]
    psnr = ", ".join(f"{e['psnr_db']:.1f} dB by `{preset}`{mark(e)}" for preset, e in cones.items())
    return f"With maps from `stereo`'s Verilog, the middle view of Cones scores {psnr}."


def views_routed() -> str:
    routes = load("views")["routed"].items()
    rows = (
        (f"`{words}`{mark(each)}", *routed(each), f"{each['fps']:.1f}") for words, each in routes
    )
    return table(("`rasterloom synth`", *ROUTED, "fps"), rows)


FIGURES = (
    stereo_accuracy,
    stereo_scenes,
    stereo_routed,
    explored,
    stereo_simulated,
    hierarchy,
    rectified,
    views,
    views_routed,
)
