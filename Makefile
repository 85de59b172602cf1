PYTHON ?= python$(file < .python-version)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
BENCHMARKS := speed commands uptime sentiment events shuffling topics summaries lexicon forecasts \
	alerts reading developments inputs watches feeds console kafka

# The extras are installed uncompiled, so that only what is imported gets compiled, and only once.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test lint kernels benchmark

install: .venv/base

demo: .venv/base
	$(BIN)/windvane demo

test: .venv/dev
	$(MAKE) --jobs 2 --output-sync lint kernels
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

kernels:
	$(BIN)/python -m stream_app.kernels

benchmark: .venv/benchmarks
	$(MAKE) kernels
	for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || exit; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	$(BIN)/python -m stream_app.kernels
	touch $@

.venv/dev .venv/benchmarks: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --no-compile --editable '.[$(@F)]'
	touch $@
