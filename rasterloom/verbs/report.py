"""`report`: one page that shows the inside of a core."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import field
from pathlib import Path
from typing import Any

from rasterloom import catalogue
from rasterloom.entry import Entry
from rasterloom.gen.atomic import check_writable, note_input, protecting_inputs, write_files
from rasterloom.gen.errors import InputError
from rasterloom.gen.export.manifest import RASTERLOOM_VERSION
from rasterloom.gen.model.cycles import MemoryOptions
from rasterloom.gen.options import flag, offered, option, output_file
from rasterloom.gen.targets import RESOURCES
from rasterloom.page import rendered, values
from rasterloom.page.blocks import datapaths, routes
from rasterloom.page.dataflow import dataflow
from rasterloom.page.listing import listings
from rasterloom.page.pictures import Picture, pictures
from rasterloom.sim.formats.images import ArrayOrFile, array_of
from rasterloom.verbs.display import first_of
from rasterloom.verbs.estimate import Estimated, estimated
from rasterloom.verbs.request import File, configured, request
from rasterloom.verbs.result import Result
from rasterloom.verbs.run import Ran, RunOptions, run
from rasterloom.verbs.synth import Synthesised, synthesised


class ReportOptions(RunOptions):
    output: Path | None = output_file("the page", (".html", ".htm"))
    backend: str = "model"
    synth: bool = option(False, "take the area from synthesis, and not the estimate", added=True)
    route: bool = option(False, "synthesise and route, for the critical path; slow", added=True)
    seed: int = option(1, "nextpnr's seed", limits=(0, (1 << 31) - 1), added=True)


class Reported(Result):
    """The area is as in `synth` if it was `synthesised`, and else as in `estimate`.

    `problem` is that of `synth`, or the `mismatch` of the run. The page shows it too.
    """

    logic_cells: int
    flip_flops: int
    block_rams: int
    multipliers: int
    synthesised: bool
    lines: list[dict[str, Any]]
    functions: list[dict[str, Any]]
    fmax_mhz: float | None
    critical_path: list[dict[str, Any]]
    problem: str | None
    files: list[str]
    parameters: dict[str, Any]
    html: str = field(repr=False)

    @property
    def ok(self) -> bool:
        return self.problem is None


@protecting_inputs()
def report(core: Any, *inputs: ArrayOrFile, config: File | None = None, **given: Any) -> Reported:
    """Describe `core` in one page of HTML, with the pictures of a run on any `inputs`.

    Keywords are `output`, `synth`, `route`, `seed`, and those of `run`.
    """
    entry = catalogue.find(core)
    names = entry.parameters.options()
    seeded = "seed" in given.keys() - names
    own = ReportOptions.taken_from(given, names)
    for_run = {name: given.pop(name) for name in offered(entry.run_options, names).keys() & given}
    if for_run and not inputs:
        raise InputError(f"{flag(min(for_run))} is for a run; give {' and '.join(entry.inputs)}")
    sample_format = for_run.get("sample_format")
    stored, stored_seed = configured(entry, config, sample_format)  # once, as it may be a pipe
    seed = own.seed if seeded or stored_seed is None else stored_seed
    entry, chosen = request(entry, None, stored | given, sample_format)
    for each in inputs:
        if isinstance(each, str | Path):
            note_input(each)
    check_writable(own.files("output"))

    ran = None
    if inputs:
        device = {name: getattr(own, name) for name in offered(RunOptions, names)}
        ran = run(entry, *inputs, **chosen | for_run | device)
    p, measured = entry.parameters.resolve(chosen), own.synth or own.route
    forecast = estimated(entry, p, MemoryOptions().memory_model, by_line=not measured)
    area: Synthesised = forecast
    if measured:
        area = synthesised(entry, p, route=own.route, seed=seed, by_line=True)
    problem = (ran.mismatch if ran else None) or (None if area.ok else area.problem)

    shown = [*_pictures(entry, inputs, ran)] if ran else []
    html = _page(entry, p, area, forecast, ran=ran, pictures=shown, chosen=chosen)
    write_files(dict.fromkeys(own.files("output"), html.encode(errors="replace")))
    taken = (*RESOURCES, "lines", "functions", "critical_path", "parameters")
    return Reported(
        **{name: getattr(area, name) for name in taken},
        synthesised=measured,
        fmax_mhz=area.fmax_mhz if measured else None,
        problem=problem,
        files=[*(ran.files if ran else ()), *map(str, own.files("output"))],
        html=html,
    )


def _pictures(entry: Entry, inputs: Sequence[ArrayOrFile], ran: Ran) -> Iterator[Picture]:
    # Of a series, the first is shown.
    for name, each in zip(entry.inputs, inputs, strict=False):
        with suppress(InputError):  # It is in a format that only the core's own host reads.
            yield from pictures(name, array_of(each, name))
    for name, array in ran.arrays.items():
        yield from pictures(name, first_of(ran, array))


def _page(entry: Entry, p: Any, area: Synthesised, forecast: Estimated, **more: Any) -> str:
    core = entry.core(p)
    blocks = routes(core)
    pipelines = [(b, b.pipeline) for r in blocks.values() for b in datapaths(r) if b.pipeline]
    traced = values.of_statements([root for _, each in pipelines for root in each.traced])
    places = [
        *(each["where"] for each in area.lines or ()),
        *(each["where"] for each in area.functions or ()),
        *(each.where for each in traced),
    ]
    return rendered(
        entry=entry,
        version=RASTERLOOM_VERSION,
        area=area,
        forecast=forecast,
        measured=area is not forecast,
        routes=blocks,
        flows=[(block, each.schedule.depth, dataflow(each.schedule)) for block, each in pipelines],
        ports=values.at_ports(core),
        traced=traced,
        listings=listings(places, entry.own.file if entry.own else None),
        **more,
    )
