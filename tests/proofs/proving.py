"""The two tests that every proof gets."""

import pytest

from tests.proofs.prover import Harness, break_method


def proving(proofs, slow):
    """`proofs` gives each one an assertion, and a fault that must break it."""
    each_proof = pytest.mark.parametrize(
        "proof",
        [pytest.param(p, id=p.__name__, marks=[pytest.mark.full] * (p in slow)) for p in proofs],
    )

    @each_proof
    @pytest.mark.parametrize("mode", ["prove", "cover"])
    def holds(proof, mode, monkeypatch, tmp_path):
        proof(harness := Harness(monkeypatch))
        assert harness.check(mode, tmp_path) == set()

    @each_proof
    def fails_when_broken(proof, monkeypatch, tmp_path):
        assertion, *fault = proofs[proof]
        break_method(monkeypatch, *fault)
        proof(harness := Harness(monkeypatch))
        assert harness.check("prove", tmp_path, only=assertion) == {assertion}

    return holds, fails_when_broken
