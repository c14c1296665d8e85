PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PARALLEL_TESTS := $(BIN)/python -m pytest --numprocesses auto --dist loadfile

.PHONY: demo test lint studio bench notebooks

demo: .venv/local.installed
	@$(BIN)/python -m examples.demo

# The embedded model uses every core by itself, so its tests run apart.
test: .venv/dev.installed
ifdef ARGS
	$(PARALLEL_TESTS) $(ARGS)
else
	$(PARALLEL_TESTS) -m "not embedded"
	$(BIN)/python -m pytest -m embedded
endif

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

studio: .venv/local.installed .venv/studio.installed
	LANGGRAPH_CLI_NO_ANALYTICS=1 $(BIN)/langgraph dev $(ARGS)

bench: .venv/dev.installed
	$(BIN)/python -m benchmarks $(ARGS)

notebooks: .venv/dev.installed
	PATH="$(CURDIR)/$(BIN):$$PATH" jupyter execute --inplace notebooks/*.ipynb

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/%.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	@touch $@
