PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test man
demo: .venv/installed
	$(BIN)/smseg classify examples/demo/show.opus

test: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4

man: .venv/installed
	$(BIN)/python man/generate.py

.venv/installed: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

# OpenTimelineIO is compiled, and its cmake would otherwise look for another Python.
.venv/installed-test: export CMAKE_ARGS = -DPYTHON_EXECUTABLE=$(abspath $(BIN)/python)
.venv/installed-test: .venv/installed
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@
