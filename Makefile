PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test pytest lint install screenshots

run: $(INSTALLED)
	$(BIN)/hopscope

test: lint pytest

# In the files' order, which starts the long browser tests first.
pytest: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

screenshots: $(INSTALLED)
	$(BIN)/python -m tests.browser.screenshots

install: $(INSTALLED)

$(INSTALLED): requirements.txt requirements-dev.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements-dev.txt -e .
	touch $@
