PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# A strict editable install is a tree of links in build/, in which editors, pyright and mypy resolve demur.*.
# It lists each file, so it is repeated when a source directory changes.
INSTALL := $(BIN)/pip install -q --config-settings editable_mode=strict -e
LAYERS := app claims counterexamples internal learners properties symbolic
SOURCE_DIRECTORIES := $(shell find $(LAYERS) -type d -not -name __pycache__)

.PHONY: audit test lint benchmarks errata

audit: build/.audit
	$(BIN)/demur check

test: build/.dev
	$(BIN)/pytest -n auto --dist loadgroup

lint: build/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p demur

benchmarks: build/.dev
	$(INSTALL) ".[benchmarks]"
	$(BIN)/python benchmarks/all.py $(ONLY)

errata: build/.audit
	$(BIN)/python docs/generate.py

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

build/.audit: pyproject.toml $(SOURCE_DIRECTORIES) $(BIN)/pip
	$(INSTALL) .
	touch $@

build/.dev: pyproject.toml $(SOURCE_DIRECTORIES) $(BIN)/pip
	$(INSTALL) ".[dev]"
	touch $@ build/.audit
