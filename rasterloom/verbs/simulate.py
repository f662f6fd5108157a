"""`sim`: the cocotb bench, on the exported Verilog or on the netlist that Yosys builds from it."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from rasterloom import catalogue
from rasterloom.boards.netlist import check_simulable, gate_level
from rasterloom.gen.atomic import check_writable, protecting_inputs
from rasterloom.gen.errors import InputError
from rasterloom.gen.lang.reference import UnreachableError
from rasterloom.gen.options import Options, option, suggestion
from rasterloom.gen.targets import TARGETS
from rasterloom.sim.bench.launch import SIMULATORS, Outcome, run_bench
from rasterloom.verbs.request import File, request
from rasterloom.verbs.result import Result


class SimOptions(Options):
    simulator: str = option(
        "verilator",
        "Verilator is the faster; Icarus starts at once and also sees undefined values",
        choices=tuple(SIMULATORS),
        aliases={"iverilog": "icarus"},
    )
    seed: int = option(1, "chooses the images and the stalls", limits=(0, (1 << 32) - 1))
    case: str | None = option(None, "run only the case of this name", kind=str)
    netlist: bool = option(False, "simulate the cells that Yosys builds for --target", added=True)


class Simulated(Result):
    """Each of `cases` has a `name`, its `cycles`, and a `failure` that is None if it passed."""

    passed: int
    failed: int
    cases: list[dict[str, Any]]
    simulator: str
    seed: int
    waves: str | None
    parameters: dict[str, Any]
    netlist: bool = False

    @property
    def ok(self) -> bool:
        return not self.failed


@protecting_inputs()
def simulate(
    core: Any,
    *,
    simulator: str = SimOptions.simulator,
    seed: int = SimOptions.seed,
    case: str | None = None,
    waves: bool = False,
    netlist: Any = None,
    config: File | None = None,
    **parameters: Any,
) -> Simulated:
    """Check `core` against its golden model, through stalls, faults and register changes.

    `waves` saves every signal, in the working folder, under the top module's name.
    `netlist` checks the cells that `synth` gets for `target`, an ECP5 or an iCE40.
    """
    entry = catalogue.find(core)
    parameters |= {"simulator": simulator, "seed": seed, "case": case}
    if netlist is not None:  # It may be meant for a kernel's argument of that name.
        parameters["netlist"] = netlist
    options = SimOptions.taken_from(parameters, entry.parameters.options())
    entry, chosen = request(entry, config, parameters)
    chosen = {**entry.for_bench, **chosen}
    if chosen.get("control") == "none":  # The bench cannot then shrink the frame.
        chosen = entry.bench_size(entry.parameters.resolve(chosen)) | chosen
    resolved = entry.parameters.resolve(chosen)
    target = TARGETS[resolved.target]
    if options.netlist:
        check_simulable(target)
    dump = Path(resolved.top + SIMULATORS[options.simulator].waves_suffix) if waves else None
    check_writable([dump] if dump else [])

    built = entry.core(resolved)
    try:
        planned = {each.name: each for each in entry.cases(built, seed=options.seed)}
    except UnreachableError as error:  # No Verilog with these ports could match the reference.
        outcomes, dump = [Outcome("reference", str(error), 0)], None
    else:
        if case is not None and case not in planned:
            cure = suggestion(case, planned, f"use one of {', '.join(planned)}")
            raise InputError(f"--case {case!r} is not a case of this core; {cure}")
        verilog = entry.verilog(built).text
        outcomes = run_bench(
            built,
            gate_level(verilog, resolved.top, target) if options.netlist else verilog,
            [planned[case]] if case else list(planned.values()),
            simulator=options.simulator,
            seed=options.seed,
            waves=dump,
        )
    failed = sum(each.failure is not None for each in outcomes)
    return Simulated(
        passed=len(outcomes) - failed,
        failed=failed,
        cases=[asdict(each) for each in outcomes],
        simulator=options.simulator,
        seed=options.seed,
        waves=str(dump) if dump else None,
        parameters=resolved.as_dict(),
        netlist=options.netlist,
    )
