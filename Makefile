PYTHON ?= python3
BIN := .venv/bin
# Compiling every module at install takes minutes, so Python compiles those that it imports.
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable
unexport PYTHONDONTWRITEBYTECODE
PARALLEL_TESTS := $(BIN)/python -m pytest --numprocesses auto --dist loadfile
TEST_TOOLS := hypothesis|pytest|pytest-asyncio
GRAPH_TESTS := adaptive blindness conversation reuse review_answer settings storage stored_threads \
	strategies streaming subgraph typed_answers
CORE_TESTS := $(GRAPH_TESTS:%=tests/graph/test_%.py) tests/images/test_sources.py \
	tests/images/test_urls.py tests/hosts/test_agents.py tests/hosts/test_durable.py \
	$(addprefix tests/models/test_,handles.py providers.py structured_output.py) \
	tests/evaluation/test_stored_runs.py

.PHONY: demo test test-lowest lint studio bench notebooks

demo: .venv/local.installed .venv/ocr.installed
	@$(BIN)/python -m examples.demo

# Each process of the embedded model needs about 4 GB, so its tests run apart, in two.
# Their idle threads must sleep, or they spin on the cores that the other process needs.
test: .venv/dev.installed
ifdef ARGS
	$(PARALLEL_TESTS) $(ARGS)
else
	$(PARALLEL_TESTS) -m "not embedded"
	OMP_WAIT_POLICY=PASSIVE $(BIN)/python -m pytest --numprocesses 2 --dist worksteal -m embedded
endif

# The tests that lean on LangChain and LangGraph, on the lowest versions that pyproject.toml allows.
test-lowest: .venv/dev.installed
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct \
		--editable '.[eval,heic,pdf]' $$(grep -E '^($(TEST_TOOLS))==' constraints.txt)
	.venv/lowest/bin/python -m pytest -q -p no:cacheprovider -m "not slow and not embedded" \
		-k "not claude" -o faulthandler_timeout=120 -o faulthandler_exit_on_timeout=true $(CORE_TESTS)

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

studio: .venv/local.installed .venv/ocr.installed .venv/studio.installed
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
