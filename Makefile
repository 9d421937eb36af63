PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint test-live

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

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -qq --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -qq --editable '.[dev]'
	touch $@ .venv/installed
