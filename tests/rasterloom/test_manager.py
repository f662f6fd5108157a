"""What moves between host and card. This card is a bytearray, and the golden models."""

from functools import partial

import numpy as np
import pytest

from rasterloom import InputError
from rasterloom.cores.ad_census.models import model
from rasterloom.gen.cores.ad_census import AdCensusParameters
from rasterloom.hdl.memory import PAGE_BYTES
from rasterloom.jobs.manager import Manager
from rasterloom.sim.runner import Work

P = AdCensusParameters(unroll=2, strip=8, axi_width=64)
COSTS = np.random.default_rng(1).integers(0, 256, (4, 16, 16))  # one page on the card


class Card:
    def __init__(self, pages):
        self.capacity = pages * PAGE_BYTES
        self.memory, self.traffic = memoryview(bytearray(self.capacity)), []

    def write(self, address, content):
        self.traffic.append(("write", len(content)))
        self.memory[address : address + len(content)] = content

    def read(self, address, size):
        self.traffic.append(("read", size))
        return bytes(self.memory[address : address + size])

    def run(self, job, pages):
        def view(buffer):
            return job.layout(buffer).elements(self.memory[pages[buffer.register] * PAGE_BYTES :])

        results = model(P, job, [view(each) for each in job.reads])
        for buffer, result in zip(job.writes, results, strict=True):
            view(buffer)[:] = result
        return Work(1, 0, 0, 0)


def manager(card, offload=("hor-sum", "ver-sum", "turn")):
    return Manager(P.nests(), partial(model, P), card=card, offload=offload)


def test_a_chain_moves_no_intermediate_volume_and_reading_one_back_moves_just_that():
    host = manager(card := Card(4))
    source = host.put("costs", COSTS)
    assert source.slot is None
    [rows] = host.call("hor-sum", source)
    [both] = host.call("ver-sum", rows)
    [turned] = host.call("turn", source)
    assert card.traffic == [("write", PAGE_BYTES)]
    assert [each.array is None for each in (source, rows, both)] == [False, True, True]

    for _ in range(2):
        np.testing.assert_array_equal(host.get(rows), COSTS.cumsum(axis=2))
    assert card.traffic[1:] == [("read", PAGE_BYTES)]
    assert host.transfers == [("costs", True, PAGE_BYTES), ("hor-sum.1", False, PAGE_BYTES)]
    assert [each.array is None for each in (rows, both, turned)] == [False, True, True]


def test_a_stage_on_the_host_fetches_its_operand_and_its_result_goes_back_when_needed():
    host = manager(Card(4), offload=["hor-sum"])
    volume = host.put("costs", COSTS)
    for kernel in ("hor-sum", "ver-sum", "hor-sum"):
        [volume] = host.call(kernel, volume)
    moved = [(each.volume, each.to_card) for each in host.transfers]
    assert moved == [("costs", True), ("hor-sum.1", False), ("ver-sum.1", True)]
    np.testing.assert_array_equal(host.get(volume), COSTS.cumsum(2).cumsum(1).cumsum(2) % 2**21)


def test_the_place_of_a_forgotten_volume_is_used_again_and_that_of_a_kept_one_is_not():
    host = manager(Card(2))
    volume = host.put("costs", COSTS)
    for _ in range(6):
        [volume] = host.call("turn", volume)
    [kept] = host.call("turn", volume)
    with pytest.raises(InputError, match="do not fit the card"):
        host.call("turn", kept)
    np.testing.assert_array_equal(host.get(volume), COSTS)
