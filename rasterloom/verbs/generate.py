"""`generate`: the Verilog, and the files that go with it."""

from dataclasses import field
from pathlib import Path
from typing import Any

from rasterloom.gen.atomic import check_writable, protecting_inputs, write_files
from rasterloom.gen.export.files import export, file_names
from rasterloom.sim.bench.testbench import bench_files
from rasterloom.verbs.request import File, exported, request
from rasterloom.verbs.result import Result


class Generated(Result):
    """`files` are those that were written. `texts` has each one's contents, by its name."""

    top: str
    files: list[str]
    parameters: dict[str, Any]
    warnings: list[str]
    texts: dict[str, str] = field(repr=False)


@protecting_inputs()
def generate(
    core: Any,
    output: File | None = None,
    *,
    testbench: bool = False,
    config: File | None = None,
    **parameters: Any,
) -> Generated:
    """Generate `core`, and write its files into the folder `output` if there is one.

    `testbench` adds a self-checking bench in plain Verilog.
    """
    entry, chosen = request(core, config, parameters)
    resolved = entry.parameters.resolve(chosen)
    if output is not None:
        check_writable([Path(output, name) for name in file_names(resolved.top)])
    built = exported(entry, chosen)
    texts = export(built, bench_files(built, entry.example(built)) if testbench else {})
    paths = [] if output is None else [Path(output, name) for name in texts]
    write_files({path: texts[path.name].encode() for path in paths})
    return Generated(
        top=resolved.top,
        files=list(map(str, paths)),
        parameters=resolved.as_dict(),
        warnings=built.warnings(chosen),
        texts=texts,
    )
