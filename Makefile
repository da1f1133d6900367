PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
UV := .venv/.uv/bin/uv
# --inexact keeps what another target installed.
SYNC := $(UV) sync --frozen --inexact --quiet
# uv compiles the libraries, but not a package that is installed in place.
COMPILE := $(BIN)/python -m compileall -q evaluators

.PHONY: install demo test test-all lint bench

install: $(UV)
	$(SYNC) --no-dev
	$(COMPILE)

demo: install
	$(BIN)/classwatch demo demo

test: $(UV)
	$(SYNC) --extra airflow
	$(BIN)/pytest -n auto -m "not full"

test-all: $(UV)
	$(SYNC) --all-extras
	$(BIN)/pytest -n auto --durations=15

lint: $(UV)
	$(SYNC) --all-extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -c 'from evaluators.report.page import script; print(script())' > .venv/page.js
	biome lint --error-on-warnings .venv/page.js evaluators/report/assets/page.css
	$(BIN)/sqlfluff lint dbt_project/models dbt_project/tests

bench: $(UV)
	$(SYNC)
	$(COMPILE)
	$(BIN)/python -m benchmarks.speed $(ARGS)

# uv installs the locked versions. It lives in an environment of its own, so syncing cannot remove it.
$(UV):
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PYTHON) -m venv .venv/.uv
	.venv/.uv/bin/pip install --quiet uv
