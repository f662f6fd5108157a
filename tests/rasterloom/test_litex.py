"""Cores in LiteX SoCs, with LiteX's DMA and LiteDRAM's model, under Verilator."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from litex.tools.remote.comm_uart import CommUART
from skimage.data import stereo_motorcycle

import rasterloom
from tests.boards.serial_port import on_a_port, verilated
from tests.pages import follow, shell

CYCLES_A_BIT = 16
LEFT, RIGHT = (each[::4, ::8, 1] for each in stereo_motorcycle()[:2])


def simulated(*cores):
    Path("board.v").write_text(
        "module board(input clock, input rx, output tx);\n"
        "  soc soc(.clock(clock), .serial_rx(rx), .serial_tx(tx));\nendmodule\n"
    )
    words = "-Wno-lint", "-Wno-fatal", "board.v", "soc.v", *cores
    return on_a_port(verilated("board", *words, cwd=Path.cwd()), CYCLES_A_BIT)


@pytest.mark.full
def test_the_pages_soc_moves_three_stereo_frames_through_its_dram(cli):
    follow("litex.md", cli)
    pairs = [[each[top : top + 9, 20:47] for each in (LEFT, RIGHT)] for top in (30, 50, 70)]
    np.save("pairs.npy", [np.hstack(each) for each in pairs])
    with simulated("stereo/stereo.v") as port:
        shell(f"timeout 600 python host.py {port}")
    for found, pair in zip(np.load("disparities.npy"), pairs, strict=True):
        model = rasterloom.run("stereo", *pair, disparities=8, color="grey", backend="model")
        np.testing.assert_array_equal(found, model.arrays["disparity"])
        assert np.ptp(found) > 0


@pytest.mark.full
def test_a_core_between_frame_buffers_gets_a_port_of_its_own_on_the_dram(cli):
    follow("litex.md", cli, run=False)
    added = 'add_core(soc, "flip", lambda image: 255 - image, io="memory", width=32, height=8)\n'
    text = re.sub(r"stereo = add_core.*?\n\n", added, Path("soc.py").read_text(), flags=re.DOTALL)
    Path("soc.py").write_text(text)
    shell("python soc.py")
    image = np.pad(LEFT[40:45, 20:33], ((0, 0), (0, 3)))
    with simulated("flip/flip.v") as port:
        soc = CommUART(port, csr_csv="csr.csv")
        ram, registers = soc.mems.main_ram.base, soc.mems.flip.base

        class Bus:
            def read(self, offset):
                return soc.read(registers + offset)

            def write(self, offset, word):
                soc.write(registers + offset, word)

        core = runpy.run_path("flip/flip_driver.py")["Driver"](Bus())
        soc.write(ram, image.view("<u4").ravel().tolist())
        core.set(height=5, width=13, in_image_stride=16, out_result_stride=16)
        core.place(in_image=ram, out_result=ram)
        core.start()
        core.wait()
        found = np.array(soc.read(ram, image.size // 4), "<u4").view(np.uint8).reshape(image.shape)
    np.testing.assert_array_equal(found, np.pad(255 - image[:, :13], ((0, 0), (0, 3))))
