PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test test-slow lint docs benchmark

demo: $(VENV)/.installed
	$(BIN)/daskmux demo

test: $(VENV)/.installed-test
	$(BIN)/pytest -q -n 2 --dist loadfile -m "not slow"

test-slow: $(VENV)/.installed-test
	$(BIN)/pytest -q -m slow

lint: $(VENV)/.installed-test $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.installed-docs
	PATH="$(abspath $(BIN)):$$PATH" sphinx-build -q --fail-on-warning -c docs -d build/doctrees . build/site

benchmark: $(VENV)/.installed-test $(VENV)/.installed-benchmark
	$(BIN)/python -m benchmarks $(CASES)

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
