PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint test-live test-install soak bench docs

run: .venv/installed
	$(BIN)/allheard

test: lint
	$(BIN)/pytest -n auto --maxprocesses 4

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-live: .venv/installed-dev
	$(BIN)/pytest -m live -s tests/live

test-install: .venv/installed-dev
	$(BIN)/python -m scripts.check_install

soak: .venv/installed-dev
	$(BIN)/python -m tests.simulation 100000
	ALLHEARD_INPUTS=100000 $(BIN)/pytest tests/tui/dashboard/test_monkey.py
	ALLHEARD_KILLS=200 ALLHEARD_PAGES=all $(BIN)/pytest tests/core/store -n auto -k "a_kill or overwritten"

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(SUITES)

docs: .venv/installed-dev
	$(BIN)/python -m scripts.command_reference
	$(BIN)/python -m scripts.keys
	$(BIN)/python -m scripts.screenshots

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	@echo "Setting up in .venv. This takes a minute, once."
	$(BIN)/pip install -qq --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -qq --editable '.[dev]'
	touch $@ .venv/installed
