PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: run test lint bench findings notebook

run: .venv/.has-core
	$(BIN)/uno-sim run experiments/stacking.yaml

test: .venv/.has-dev
	$(BIN)/pytest -n auto

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.has-bench
	$(BIN)/python -m benchmarks

findings: .venv/.has-core
	$(BIN)/python docs/make_findings.py

notebook: .venv/.has-notebook
	$(BIN)/jupyter lab notebooks

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/.has-%: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".$(if $(filter core,$*),,[$*])"
	touch $@
