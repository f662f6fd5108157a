"""Calls cocotb's runner, in a process of its own because the runner works from the environment.

python -m rasterloom.sim.bench build|test SIMULATOR TOP WAVES BUILD_FOLDER
"""

import os
import sys
from pathlib import Path

from cocotb_tools import runner

# Only the ports are watched. Left private, the rest compiles and runs several times as fast.
_PUBLIC = '`verilator_config\npublic_flat_rw -module "{top}" -port "*"\n'


def main(action: str, simulator: str, top: str, waves: str, built: str) -> None:
    tool = runner.get_runner(simulator)
    if action == "test":
        tool.test(
            "rasterloom.sim.bench.driver",
            top,
            hdl_toplevel_lang="verilog",
            build_dir=built,
            test_dir=".",
            waves=bool(waves),
            plusargs=[f"+dumpfile_path={top}.fst"],
            # Else cocotb compiles every imported library anew, which outlasts most benches.
            extra_env={"COCOTB_REWRITE_ASSERTION_FILES": ""},
        )
        return
    sources, options = ["core.v"], []
    if simulator == "verilator":
        Path("ports.vlt").write_text(_PUBLIC.format(top=top))
        sources, options = ["ports.vlt", *sources], ["--no-public-flat-rw"]
        # The runner exports our PYTHONPATH, which would break the Python that Verilator uses.
        os.environ["MAKEFLAGS"] = r"OPT_FAST=-O0 OPT_GLOBAL=-O1 PYTHON3=python3\ -E"
        runner.MAX_PARALLEL_BUILD_JOBS = os.cpu_count() or 1
    tool.build(
        sources=sources,
        hdl_toplevel=top,
        build_dir=built,
        build_args=options,
        timescale=("1ns", "1ns"),
        waves=bool(waves),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
