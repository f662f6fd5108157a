"""The drivers that `generate` writes, against the Verilated core, and its device tree."""

import os
import re
import runpy
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import rasterloom
from rasterloom import kernel as rk
from rasterloom.catalogue import find
from rasterloom.gen.export.drivers import driver_names, drivers
from rasterloom.gen.export.manifest import c_header
from rasterloom.gen.job.layout import Job
from rasterloom.gen.model.cycles import MEMORIES
from rasterloom.gen.toolchain import tools
from rasterloom.kernel import Buffer, Fixed, Int, UInt, i16
from rasterloom.sim.beats import to_beats
from rasterloom.sim.runner.program import built, memory_timing

HERE = Path(__file__).parent
RNG = np.random.default_rng(1)
IMAGE = RNG.integers(0, 1024, (5, 7), np.uint16)
A = RNG.integers(-30000, 30000, (11, 5), np.int16)
CURVE = np.array([-16, 3, 0, 15])
STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror")
SMALL = {"width": 16, "height": 8}


@rk.kernel
def graded(image: UInt(10), gain: Fixed(8, 4) = 1, bias: Int(6) = 0, curve: Int(5)[4] = 0):
    return {
        "image": rk.record(long=image * gain + bias + curve[image >> 8], low=image & 3),
        "counts": rk.histogram(image >> 8, 4),
        "total": rk.frame_sum(-image << 26),
        "bright": rk.emit(image, when=image > 600, limit=3),
    }


GRADED = np.dstack([IMAGE * -1.25 - 7 + CURVE[IMAGE >> 8], IMAGE & 3])
COUNTS, TOTAL = np.bincount(IMAGE.ravel() >> 8), -int(IMAGE.sum()) << 26
BRIGHT = IMAGE[IMAGE > 600][:3]


@rk.kernel
def thinned(a: Buffer[i16, "i", "j"]) -> Buffer[i16, "m", "j"]:
    i = rk.axis("i")
    m = rk.axis("m", (i.length + 2) // 3)
    return a[(3 * m).clip(0, i.length - 1), rk.axis("j")]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@rk.kernel
def buffered(image: UInt(10)):
    return {"image": image - 512, "bright": rk.emit(image, when=image > 600, limit=40)}


FLAGS = {
    graded: {"unroll": 3, "readable": True, "clock": 60, **SMALL},
    thinned: {"clock": 60},
    buffered: {"io": "memory", "address_bits": 36, "clock": 60, **SMALL},
}


def core_of(name, **given):
    entry = find(name)
    return entry.core(entry.parameters.resolve(FLAGS.get(name, given)))


def written(core):
    """Its drivers and its header, with no Verilog. Returns the Python one's names."""
    top = core.parameters.top
    for name, text in zip(driver_names(top), drivers(core), strict=True):
        Path(name).write_text(text)
    Path(f"{top}.h").write_text(c_header(core))
    return SimpleNamespace(**runpy.run_path(f"{top}_driver.py"))


def compile_c(*arguments):
    """The C++ compiler must be told of each file that it is C."""
    words = [w for each in arguments for w in (*["-xc"] * str(each).endswith(".c"), each)]
    tools.compiler().run("-std=c99", *STRICT, "-I.", *words, cwd=Path.cwd())


@contextmanager
def simulated(kernel, size=0x4000):
    """The process that serves host.h's commands, for the files that `generate` wrote."""
    core, made = core_of(kernel), rasterloom.generate(kernel, ".", **FLAGS.get(kernel, {}))
    lists = {
        name: [f"{port.prefix}, {port.data_bits // 8}" for port in ports]
        for name, ports in zip(("INPUT_PORTS", "OUTPUT_PORTS"), core.streams, strict=True)
    }
    program = built(core, made.texts[f"{made.top}.v"], str(HERE / "host.h"), lists)
    Path("memory").write_bytes(bytes(size))
    memory = [] if core.streams[0] else ["memory", *memory_timing(core, MEMORIES["ideal"])]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([program, "0", *map(str, memory)], **pipes) as process:
        yield process


class Piped:
    def __init__(self, process):
        self._process = process

    def ask(self, *words):
        print(*words, file=self._process.stdin, flush=True)
        return int(self._process.stdout.readline())

    def read(self, offset):
        return self.ask("r", offset)

    def write(self, offset, word):
        assert type(word) is int  # as PYNQ's MMIO requires
        self.ask("w", offset, word)


class Words(dict):
    """A bus on which registers only keep what is written."""

    def __init__(self, core):
        for each in core.registers.values():
            self.update(each.writes(each.resets))

    read, write = dict.__getitem__, dict.__setitem__


def run_c(kernel):
    with simulated(kernel) as process:
        compile_c(HERE / f"{kernel.name}.c", f"{kernel.name}_driver.c", "-o", "program")
        ends = {"stdin": process.stdout, "stdout": process.stdin, "stderr": subprocess.PIPE}
        done = subprocess.run(["./program"], **ends, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.full
def test_c_drives_a_video_core():
    IMAGE.tofile("image")
    run_c(graded)
    assert np.fromfile("found").tolist() == [*GRADED.ravel(), *COUNTS, TOTAL, *BRIGHT, 1]


@pytest.mark.full
def test_c_does_a_job():
    A.tofile("a")
    run_c(thinned)
    assert np.array_equal(np.fromfile("found", np.int16), A[::3].ravel())


@pytest.mark.full
def test_python_drives_a_video_core():
    with simulated(graded) as process:
        core = runpy.run_path("graded_driver.py")["Driver"](bus := Piped(process))
        core.set(height=5, width=7, gain=-1.26, bias=-7, curve=CURVE)
        assert (core.get("gain"), core.get("curve").tolist()) == (-1.25, CURVE.tolist())
        core.pack(IMAGE).tofile("in")
        bus.ask("f", 5)
        assert (core.get("frames"), core.status()) == (1, [])
        assert np.array_equal(core.unpack(Path("out0").read_bytes(), width=7), GRADED)
        assert np.array_equal(core.unpack(Path("out1").read_bytes(), "counts")[0], COUNTS)
        assert (core.get("counts").tolist(), core.get("total")) == (COUNTS.tolist(), TOTAL)
        items, lost = core.unpack_list(Path("out3").read_bytes(), "bright")
        assert (items.tolist(), lost) == (BRIGHT.tolist(), True)

        bus.ask("f", 15)
        assert core.status() == ["short_line", "long_frame"]
        core.clear("short_line")
        assert core.status() == ["long_frame"]


@pytest.mark.full
def test_python_does_a_job():
    with simulated(thinned) as process:
        names, memory = runpy.run_path("thinned_driver.py"), np.memmap("memory")
        core = names["Driver"](Piped(process))
        core.set(i=11, j=5)
        core.place(a=0, result=SimpleNamespace(device_address=0x2000, nbytes=0x2000))
        core.layout("a").view(memory)[:] = A
        core.start()
        with pytest.raises(names["DriverError"], match="still running"):
            core.start()
        core.wait()
        assert np.array_equal(core.layout("result").view(memory[0x2000:]), A[::3])

        core.place(result=0x4000)
        core.start()
        with pytest.raises(names["DriverError"], match="ended with write_error"):
            core.wait()


@pytest.mark.full
def test_c_works_between_frame_buffers():
    IMAGE.tofile("image")
    run_c(buffered)
    assert np.fromfile("found", np.int16).tolist() == [
        *(IMAGE.ravel() - 512.0),
        *IMAGE[IMAGE > 600],
    ]


class OnDevice(np.ndarray):
    """As PYNQ's buffers are."""

    def at(self, address):
        self.device_address = address
        return self


@pytest.mark.full
def test_python_works_between_frame_buffers_and_within_a_larger_frame():
    with simulated(buffered) as process:
        names, memory = runpy.run_path("buffered_driver.py"), np.memmap("memory")
        core = names["Driver"](Piped(process))
        core.set(height=5, width=7)
        source = core.view(memory, "in_image", 5, 7).view(OnDevice).at(0)
        canvas = memory[0x1000:0x1140].view(np.int16).reshape(10, 16)
        source[..., 0], canvas[:] = IMAGE, 1000
        part = canvas[2:7, 4:11].view(OnDevice).at(0x1000 + 2 * 32 + 8)
        core.place(in_image=source, out_image=part, out_bright=0x2000)
        core.start()
        core.wait()
        assert np.array_equal(canvas, np.pad(IMAGE - 512.0, ((2, 3), (4, 5)), constant_values=1000))
        items = core.view(memory[0x2000:], "out_bright", 1, core.get("out_bright_items"))
        assert np.array_equal(items[0, :, 0], IMAGE[IMAGE > 600])

        with pytest.raises(names["DriverError"], match="takes multiples of 8, not 4"):
            core.place(out_image=4)
        with pytest.raises(names["DriverError"], match="needs 5 rows of 14 bytes"):
            core.place(out_image=part[:4].at(0))


@pytest.mark.parametrize("framing", ["video", "plain"])
def test_python_packs_and_unpacks_what_a_packed_port_has(framing):
    def negated(image: rk.i8[3]) -> rk.i8[3]:
        return ~image

    core = core_of(negated, bus_width=64, framing=framing, **SMALL)
    driver, image = written(core).Driver, RNG.integers(-128, 128, (3, 5, 3))
    stored = to_beats(image, core.edge.outputs[0]).data.tobytes()
    assert stored.startswith(driver.pack(image).tobytes())
    assert np.array_equal(driver.unpack(stored, width=5), image)
    assert np.array_equal(np.sort(driver.view(stored, None, 3, 5)), np.sort(image))


def test_each_frame_of_a_plain_transfer_starts_a_word():
    core = core_of("window", window=1, bus_width=32, framing="plain", **SMALL)
    frames = RNG.integers(256, size=(2, 2, 5, 1))
    sent = (to_beats(each, core.edge.inputs[0]).data.tobytes() for each in frames)
    assert written(core).Driver.pack(frames).tobytes() == b"".join(sent)


def test_a_frame_buffers_lines_are_its_stride_apart_and_it_must_hold_the_largest_frame():
    core = core_of("resize", size="24x20", io="memory", width=40, height=16)
    names = written(core)
    driver = names.Driver(Words(core))
    memory = np.zeros(4096, np.uint8)
    driver.set(height=4, width=8)
    assert driver.view(memory, "in_image", 4, 8).strides[0] == driver.get("in_image_stride") == 40
    assert driver.pack(np.ones((4, 8))).shape == (4, 40)
    assert driver.view(memory, "in_image", 4, 8, stride=8).strides[0] == 8
    [output] = (each["buffer"] for each in driver.MANIFEST["streams"][1:])
    with pytest.raises(names.DriverError, match="needs 20 rows of 24 bytes"):
        driver.place(**{output: memory[:16].reshape(2, 8).view(OnDevice).at(0)})


@pytest.mark.full
def test_the_pages_code_works(monkeypatch):
    """With a stand-in for PYNQ, whose buffers lie in the simulation's memory."""
    root = HERE.parents[2]
    page = (root / "docs/drivers.md").read_text()
    code = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    addresses = iter(range(0, 0x30000, 0x10000))

    class Allocated(np.memmap):
        invalidate = np.memmap.flush

    def allocate(size, kind):
        buffer = Allocated("memory", kind, offset=(address := next(addresses)), shape=size)
        buffer.device_address = address
        return buffer

    with simulated(f"{root}/examples/gemm.py:gemm", 0x30000) as process:
        pynq = SimpleNamespace(MMIO=lambda *_: Piped(process), allocate=allocate)
        monkeypatch.setitem(sys.modules, "pynq", pynq)
        monkeypatch.syspath_prepend(Path.cwd())
        exec(code["python"], names := {})
    assert names["product"].tolist() == [[1, 2, 3, 0], [4, 5, 6, 0]]
    Path("page.c").write_text(code["c"])
    compile_c("-fsyntax-only", "page.c")


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("stereo", {"width": 32, "height": 8, "disparities": 8, "unroll": 4}),
        ("conv2d", {"control": "none", **SMALL}),
        ("background", {"frame_store": "off-chip", "wait_for_enable": True, **SMALL}),
        ("fft", {}),
        ("turn", {}),
        (graded, {}),
        (thinned, {}),
        (buffered, {}),
        ("rectify", {"framing": "plain", "bus_width": 32, **SMALL}),
    ],
    ids=lambda each: getattr(each, "name", each if isinstance(each, str) else ""),
)
def test_the_drivers_of_each_kind_of_core_compile_and_load(name, given):
    top = (core := core_of(name, **given)).parameters.top
    assert written(core).Driver.MANIFEST["top"] == top
    compile_c("-fsyntax-only", f"{top}_driver.c")
    tools.compiler().run("-x", "c++", *STRICT, "-fsyntax-only", f"{top}_driver.h", cwd=Path.cwd())


@pytest.mark.full
def test_each_kernel_of_one_core_has_its_own_layouts():
    core = core_of("ad-census", width=96, height=70, disparities=16, unroll=2)
    driver = written(core).Driver(Words(core))
    compile_c("-fsyntax-only", "ad_census_driver.c")
    for number, nest in enumerate(core.nests):
        driver.set(kernel=number, disparities=9, height=66, width=31)
        for buffer in nest.buffers:
            ours, layout = driver.layout(buffer.name), Job(nest, (9, 66, 31)).layout(buffer)
            assert (ours.shape, ours.padded, ours.bytes) == (layout[0], layout.padded, layout.bytes)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda core: core.set(bias=1, gain=8), r"`gain` takes -8.0 to 7.9375, and 8 is beyond"),
        (lambda core: core.set(gain=np.nan), "is beyond"),
        (lambda core: core.set(bias=0.5), "takes whole numbers"),
        (lambda core: core.set(curve=[1, 2]), "takes 4 numbers, not 2"),
        (lambda core: core.set(frames=0), "is read-only"),
        (lambda core: core.set(gian=1), "no register `gian`; it has id, status"),
        (lambda core: core.clear("done"), "no status bit `done`"),
        (lambda core: core.place(a=0), "no buffer `a`"),
        (lambda core: core.start(), "does no jobs"),
        (lambda core: core.pack(IMAGE + 1024), "does not fit the 10 bits"),
        (lambda core: core.unpack(bytes(5)), "5 bytes are no whole lines of 16 pixels"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(call, cause):
    names, bus = written(core := core_of(graded)), Words(core)
    with pytest.raises(names.DriverError, match=cause):
        call(names.Driver(bus))
    assert bus == Words(core)


def test_a_buffer_must_be_aligned_and_large_enough():
    names = written(core := core_of(thinned))
    driver = names.Driver(Words(core))
    with pytest.raises(names.DriverError, match="0x40, which is no multiple of 4096"):
        driver.place(a=64)
    with pytest.raises(names.DriverError, match="needs 131072 bytes, and has 4096"):
        driver.place(a=SimpleNamespace(device_address=0, nbytes=4096))
    with pytest.raises(names.DriverError, match="not done after 0 s"):
        driver.wait(0)


def test_uio_maps_the_registers_and_unmasks_the_interrupt():
    """A file stands in for the device's mapping, and a socket for its interrupts."""
    names = written(core := core_of(graded))
    Path("uio").write_bytes(bytes(4096))
    with pytest.raises(names.DriverError, match="this core's id is 0x00000000"):
        names.Driver.on_uio("uio")
    words = np.memmap("uio", np.uint32)
    words[0] = core.parameters.checksum
    driver = names.Driver.on_uio("uio")
    driver.set(bias=-2)
    assert words[core.registers["bias"].offset // 4] == 2**32 - 2

    ours, kernels = socket.socketpair()
    with ours, kernels:
        os.dup2(ours.fileno(), driver.bus._file)
        kernels.send(np.uint32(1).tobytes())
        driver.bus.sleep(60)
        assert kernels.recv(8) == np.uint32(1).tobytes()
    driver.bus.close()


def test_c_maps_the_registers_and_knows_another_core():
    written(core := core_of(graded))
    Path("main.c").write_text(
        '#include "graded_driver.h"\nint main(void) {\n'
        "static uint32_t words[GRADED_REGISTER_BYTES / 4]; graded_device core;\n"
        "if (graded_open(&core, words) != GRADED_WRONG_CORE) return 1;\n"
        f"words[0] = {core.parameters.checksum}u;\n"
        "if (graded_open(&core, words) || graded_set_gain(&core, 1.5)) return 2;\n"
        "return words[GRADED_GAIN_OFFSET / 4] != 24; }\n"
    )
    compile_c("main.c", "graded_driver.c", "-o", "program")
    subprocess.run(["./program"], check=True)


@pytest.mark.full
@pytest.mark.parametrize(
    ("target", "cells", "controller", "numbers", "reg"),
    [
        ("xc7z020", 1, "intc", 3, "0x43c00000 0x1000"),
        ("xczu3eg", 2, "gic", 3, "0x00 0xa0000000 0x00 0x1000"),
        ("ecp5-85f", 1, "intc0", 1, "0x90000000 0x1000"),
    ],
)
def test_dtc_compiles_the_fragment_with_no_warning(target, cells, controller, numbers, reg):
    stored = {"frame_store": "off-chip", "memory_page": 0x30000}
    written(core_of("background", top="My_core", target=target, **stored, **SMALL))
    Path("board.dts").write_text(
        f"/dts-v1/; / {{ #address-cells = <{cells}>; #size-cells = <{cells}>;\n"
        f"{controller}: interrupt-controller {{ interrupt-controller; #address-cells = <0>;\n"
        f'#interrupt-cells = <{numbers}>; }}; }};\n/include/ "My_core.dtsi"\n'
    )
    dtc = tools.require("dtc")
    assert dtc.run("-o", "board.dtb", "board.dts", cwd=Path.cwd()) == ""
    tree = dtc.run("-O", "dts", "board.dtb", cwd=Path.cwd())
    assert f"reg = <{reg}>;" in tree
    assert "frames@30000000" in tree
