"""The measured figures of the radio cores."""

from typing import Any

from benchmarks.ledger import load
from benchmarks.markdown import ROUTED, mark, routed, table
from benchmarks.radio import BITS, FRAMES


def radio_routed() -> str:
    def rate(each: dict[str, Any]) -> str:
        if "microseconds_per_frame" in each:
            return f"{each['microseconds_per_frame']:.0f} µs a frame"
        return f"{each['million_samples_per_second']:.1f} million samples a second"

    routes = load("radio")["routed"].items()
    rows = (
        (f"`{n}`{mark(e)}", *routed(e), f"{e['cycles_per_frame']:,}", rate(e)) for n, e in routes
    )
    return table(("", *ROUTED, "cycles a frame", "rate"), rows)


def radio_accuracy() -> str:
    record = load("radio")
    pilot, fft = record["accuracy"]["pilot"], record["accuracy"]["fft"]
    rows = (
        (
            db + mark(e),
            f"{e['same_percent']:.0f}",
            f"{e['most_steps']:.0f}",
            f"{e['rms_steps']:.2f}",
        )
        for db, e in record["timing"].items()
    )
    header = (
        "`timing`, SNR in dB",
        "at the least, %",
        "most steps off it",
        "RMS steps off the truth",
    )
    return (
        f"{table(header, rows)}\n\n"
        f"At 0 dB `pilot` finds {pilot['found']} of {pilot['sent']} pilots to within a sample, "
        f"with {pilot['false']} false peaks in {pilot['samples']:,} samples.{mark(pilot)} "
        "Against NumPy, `fft` "
        f"has {fft['full']:.1f} dB of signal to error on full-scale white noise, and "
        f"{fft['faint']:.1f} on a hundredth of that.{mark(fft)}\n\n"
        f"A point of the [error rates](radio.md){mark(*record['bit_errors'].values())} is "
        f"{FRAMES} frames of {BITS:,} bits, or {FRAMES // 2} for the whole link, whose pilots' "
        "energy is not counted."
    )


FIGURES = (radio_routed, radio_accuracy)
