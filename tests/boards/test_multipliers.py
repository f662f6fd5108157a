"""The UP5K's multipliers, from the pipeliner to the netlist."""

import json

import pytest

import rasterloom
from rasterloom.boards.synthesis import synthesise
from rasterloom.gen.export.files import elaborate
from rasterloom.gen.targets import TARGETS
from rasterloom.kernel import u8
from tests.circuits import pointwise_core

UP5K = TARGETS["ice40-up5k"]


def sum_of_products(x):
    return (x * (x ^ 85) + (x ^ 15) * (x ^ 51)).bits(8, 8)


# At a lower clock, the sum has time to share the products' stage.
@pytest.mark.parametrize("clock", [30, pytest.param(36, marks=pytest.mark.full)])
def test_each_product_is_in_the_netlist_and_goes_straight_into_registers(clock):
    core = pointwise_core(sum_of_products, target=UP5K.name, clock=clock, control="none")
    top = core.parameters.top
    netlist = synthesise(elaborate(core).text, top, UP5K, alone=False) / "netlist.json"
    cells = json.loads(netlist.read_text())["modules"][top]["cells"].values()
    multipliers = [each for each in cells if each["type"] == "SB_MAC16"]
    assert len(multipliers) == 2
    for each in multipliers:
        product = {*each["connections"]["O"]}
        others = (c for c in cells if c is not each)
        users = [c for c in others if any(map(product.intersection, c["connections"].values()))]
        assert {user["type"] for user in users} == {"SB_DFF"}


def products(x: u8):
    """One product is added to another, and one waits in a shift register for a longer sum."""
    first, second = x * (x ^ 85) + (x ^ 15) * (x ^ 51), (x ^ 3) * (x ^ 170)
    return ((first + x) ^ x) + first + second


@pytest.mark.full
@pytest.mark.parametrize("clock", [24, 40])
def test_the_netlist_of_several_products_is_exact(clock):
    given = {"width": 8, "height": 2, "target": UP5K.name, "clock": clock, "control": "none"}
    done = rasterloom.simulate(products, netlist=True, case="back_to_back", **given)
    assert (done.passed, done.failed) == (1, 0)
