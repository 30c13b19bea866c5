# `make PYTHON=python3.12` chooses the interpreter. Otherwise one that is new enough is found.
export PYTHON
# The tests start hundreds of processes, which should not each translate the source again.
unexport PYTHONDONTWRITEBYTECODE
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: run test lint bench findings notebook sb3

run: .venv/.has-core
	$(BIN)/uno-sim run experiments/stacking.yaml

test: .venv/.has-dev
	$(BIN)/pytest -n auto --dist worksteal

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

sb3:
	sh scripts/try-sb3

# pyarrow is named because pyproject.toml leaves it out for any Python on Windows on ARM.
.venv/.has-%: pyproject.toml
	@sh scripts/make-venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check pyarrow --editable ".$(if $(filter core,$*),,[$*])"
	touch $@
