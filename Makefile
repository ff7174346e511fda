PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test test-postgres lint format constraints bundle

demo: .venv/.installed
	$(BIN)/steward demo --port $(PORT)

# Many tests start the command, which is slow to do with no bytecode kept.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

test: lint
	$(PYTEST)

# Every test that has a database, on PostgreSQL.
test-postgres: .venv/.installed-dev
	$(PYTEST) --postgres

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# Pins the newest versions that pyproject.toml allows.
constraints:
	$(PYTHON) -m venv --clear .venv/pins
	.venv/pins/bin/python -m pip install --quiet --editable '.[dev]'
	.venv/pins/bin/python -m pip freeze --exclude-editable > constraints.txt
	rm -r .venv/pins

# An archive that installs with no network, on a system like this one.
bundle: | $(BIN)/python
	PYTHON=$(CURDIR)/$(BIN)/python bundle/build.sh

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Steward needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Steward into .venv"
	$(PIP) --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Steward and its test tools into .venv"
	$(PIP) --editable '.[dev]'
	@touch .venv/.installed $@
