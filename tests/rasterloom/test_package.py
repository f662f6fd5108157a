"""Rasterloom as users get it: installed somewhere else."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import rasterloom

ROOT = Path(__file__).parents[2]
FOLDERS = ("rasterloom", "hdl", "gen", "sim", "boards")


def pip(*words):
    subprocess.run(
        [sys.executable, "-m", "pip", *words, "-q", "--no-deps", "--no-build-isolation"], check=True
    )


@pytest.fixture
def checkout(tmp_path):
    copy = tmp_path / "checkout"
    for name in FOLDERS:
        shutil.copytree(
            ROOT / name, copy / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


def check_installed(site, work):
    def command(*words):
        environment = {**os.environ, "PYTHONPATH": str(site)}
        return subprocess.check_output(
            [sys.executable, *words], cwd=work, env=environment, text=True
        )

    assert str(site) in command("-c", "import rasterloom.hdl as hdl; print(hdl.__file__)")
    np.save(work / "a.npy", np.random.default_rng(1).integers(0, 256, (8, 16), np.uint8))
    tiny = ("--disparities", "4", "--unroll", "2", "--json")
    program = site / "bin" / "rasterloom"
    assert (
        json.loads(command(program, "generate", "stereo", *tiny, "-o", "core"))["top"] == "stereo"
    )
    ran = json.loads(command(program, "run", "stereo", "a.npy", "a.npy", *tiny, "-o", "d.pfm"))
    assert ran["matches_model"]


@pytest.mark.full
def test_a_wheel_from_a_checkout_without_links_has_every_file_and_works(checkout, tmp_path):
    for link in [path for path in (checkout / "rasterloom").iterdir() if path.is_symlink()]:
        link.unlink()
    sources = {
        path.relative_to(checkout).as_posix().removeprefix("rasterloom/")
        for name in FOLDERS
        for path in (checkout / name).rglob("*.*")
    }
    pip("wheel", checkout, "-w", tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    packed = [name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name]
    assert {name.removeprefix("rasterloom/") for name in packed} == sources
    pip("install", wheel, "--target", tmp_path / "site")
    check_installed(tmp_path / "site", tmp_path)


@pytest.mark.skipif(not shutil.which("git"), reason="a git URL needs git")
@pytest.mark.full
def test_an_install_from_a_git_url_works(checkout, tmp_path):
    git = ["git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test", "--no-gpg-sign"]):
        subprocess.run([*git, *words], check=True)
    pip("install", f"git+{checkout.as_uri()}", "--target", tmp_path / "site")
    check_installed(tmp_path / "site", tmp_path)


def test_the_public_api_is_the_verbs_and_their_errors():
    verbs = {"list_cores", "generate", "simulate", "run", "synth", "estimate", "sweep", "doctor"}
    assert set(rasterloom.__all__) == verbs | {
        "build",
        "calibrate",
        "live",
        "offload",
        "evaluate",
        "tune",
        "explore",
        "registers",
        "report",
        "component",
        "InputError",
        "ToolError",
    }
