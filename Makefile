# make run                 crawl the example sites into demo/
# make run URLS=urls.txt   crawl your own list; ARGS="--delay 2" passes options
# make test                run the tests; ARGS="-k sources" passes options
# make test QUICK=1        only the quick ones, which need no browser
# make check               format, lint, types and import rules, of the Python and the JavaScript
# make lock                pin the dependencies anew

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The tests of one file share their fixtures, so they stay in one process.
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 8 --dist loadfile
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
APT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq

.PHONY: run test check lock

run: $(VENV)/.installed
	@$(BIN)/blocksift install
ifdef URLS
	$(BIN)/python -m render.crawl "$(URLS)" $(ARGS)
else
	@$(BIN)/python examples/demo.py
endif

test: $(VENV)/.installed-test
ifdef QUICK
	$(PYTEST) -m "not browser and not slow" $(ARGS)
else
	@$(BIN)/blocksift install
	@command -v firefox-esr >/dev/null || command -v firefox >/dev/null || ! command -v apt-get >/dev/null || \
		{ $(APT) update && $(APT) install --yes --no-install-recommends firefox-esr; }
	$(PYTEST) $(ARGS)
endif

check: $(VENV)/.installed-test node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent check

lock: $(BIN)/pip
	$(PIP) install uv
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --all-extras --no-annotate \
		--custom-compile-command "make lock" --output-file constraints.txt $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "blocksift needs Python 3.11 or later: try `make PYTHON=python3.11`")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) install --constraint constraints.txt --editable .
	@touch $@

$(VENV)/.installed-test: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) install --constraint constraints.txt --editable ".[test,ray]"
	@touch $@ $(VENV)/.installed

node_modules/.installed: package-lock.json
	@command -v npm >/dev/null || { $(APT) update && $(APT) install --yes --no-install-recommends npm; }
	npm ci --no-audit --no-fund --ignore-scripts
	@touch $@
