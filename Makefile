PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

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
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.sentiment
	$(BIN)/python -m benchmarks.events
	$(BIN)/python -m benchmarks.topics
	$(BIN)/python -m benchmarks.summaries
	$(BIN)/python -m benchmarks.lexicon
	$(BIN)/python -m benchmarks.forecasts
	$(BIN)/python -m benchmarks.alerts
	$(BIN)/python -m benchmarks.kafka

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	$(BIN)/python -m stream_app.kernels
	touch $@

.venv/dev .venv/benchmarks: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --no-compile --editable '.[$(@F)]'
	touch $@
