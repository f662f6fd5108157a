# Every target sets up what it needs in .venv. EDA tools go to the user's cache when first used.

PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.txt
PYTEST := $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal
# The tests start Python hundreds of times. Each would compile our source again, and start threads.
unexport PYTHONDONTWRITEBYTECODE
test test-full: export OPENBLAS_NUM_THREADS := 1

.PHONY: demo test test-full lint bench delays wires clocks costs census clean

demo: .venv/demo.done  ## the motorcycle pair through the generated Verilog
	$(BIN)/python examples/motorcycle.py

test: .venv/dev.done  ## touches every core, in minutes
	$(PYTEST) -m "not full and not long"

test-full: .venv/dev.done  ## the rest: whole benches, netlists, bitstreams and packaging
	$(PYTEST) -m "full and not long"

lint: .venv/dev.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev.done  ## measure the docs' stale figures, and run the longest tests; needs RASTERLOOM_DATA
	$(BIN)/python -m benchmarks
	$(PYTEST) -m long

delays: .venv/dev.done  ## measure the operator delays that the pipeliner works from
	$(BIN)/python -m benchmarks.delays

wires: .venv/dev.done  ## fit the model of wires in whole cores
	$(BIN)/python -m benchmarks.wires

clocks: .venv/dev.done  ## fit the model by which `estimate` predicts the clock
	$(BIN)/python -m benchmarks.clocks

costs: .venv/dev.done  ## fit the operator costs that `estimate` works from
	$(BIN)/python -m benchmarks.costs

census: .venv/dev.done  ## learn the pairs of pixels that stereo compares; needs RASTERLOOM_DATA
	$(BIN)/python -m benchmarks.census

clean:
	rm -rf .venv build out *.egg-info

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("Rasterloom needs Python 3.11 or later; try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/%.done: pyproject.toml requirements.txt | $(BIN)/python
	$(PIP) -e '.[$*]'
	@touch $@
