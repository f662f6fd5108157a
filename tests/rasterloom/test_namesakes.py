"""A kernel's own argument outranks any flag that came after the first release."""

from pathlib import Path

import numpy as np
import pytest
import yaml

from rasterloom.gen.lang.parameters import KernelParameters
from tests.released import observe

RELEASED = yaml.load(
    (Path(observe.__file__).parent / "91f091e" / "api.yaml").read_text(), yaml.CSafeLoader
)["flags"]
# What else each verb needs, to come as far as tracing the kernel.
VERBS = {
    "generate": ["-o", "core"],
    "sim": [],
    "run": ["a.npy", "-o", "b.npy", "--backend", "model"],
    "synth": [],
    "build": ["--board", "icebreaker"],
    "estimate": [],
    "sweep": ["--unroll", "1", "--jobs", "1"],
    "explore": ["--fps", "1", "--jobs", "1"],
}
# The names that a kernel's parameters had then, which no argument could have.
ATTRIBUTES = """adapted as_dict bits border border_value checked checksum clock color control
earlier_frames figures files fold forms frame height held inside options reloaded resolve settings
taken_from target top unroll width with_settings"""


def test_no_new_attribute_takes_a_name_from_kernels():
    names = {n for n in dir(KernelParameters) if n == n.lower() and not n.startswith("__")}
    giving_way = {name for name, each in KernelParameters.options().items() if each.added}
    assert names - giving_way <= {*ATTRIBUTES.split()}


@pytest.mark.parametrize("verb", VERBS)
def test_a_kernel_gets_the_value_of_a_flag_that_a_verb_took_later(verb, cli):
    Path("plain.py").write_text("def plain(image):\n    return image\n")
    np.save("a.npy", np.zeros((4, 4), np.uint8))
    released = {
        *RELEASED[verb],
        "-o",
        "--output",
        "--preview",
        *("--jobs", "--frames", "--board"),  # which no argument could be named
        *(f"--{name}" for name in ATTRIBUTES.split()),
    }
    later = observe.flags(f"{verb} plain.py:plain").keys() - {f.replace("_", "-") for f in released}
    assert later >= {"sim": {"--netlist"}, "run": {"--raw-inputs"}}.get(verb, set())

    for flag in later:
        name = flag.removeprefix("--").replace("-", "_")
        Path(f"{name}.py").write_text(f"def own(image, {name}=1):\n    raise KeyError({name})\n")
        assert "KeyError: 7" in cli(verb, f"{name}.py:own", *VERBS[verb], flag, 7).err
