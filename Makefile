PYTHON ?= python3
SETUP := requirements.txt pyproject.toml

# The tests start dozens of processes. Without stored bytecode, each takes seconds to compile SciPy.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test thorough walk lint bench docs

run: .venv/.run
	.venv/bin/streamlit run app.py

test: .venv/.dev
	OPENBLAS_NUM_THREADS=1 .venv/bin/pytest -n 2 --dist worksteal

thorough: .venv/.dev
	OPENBLAS_NUM_THREADS=1 .venv/bin/pytest -n 2 -m thorough

walk: SEEDS ?= 1 2
walk: PHONE_SEEDS ?= 3
walk: STEPS ?= 275
walk: IN ?= chromium
walk: .venv/.dev .venv/playwright-for-firefox
	OPENBLAS_NUM_THREADS=1 PYTHONPATH=.venv/playwright-for-firefox .venv/bin/python \
		-m tests.browser.walk_run --seeds $(SEEDS) --phone-seeds $(PHONE_SEEDS) --steps $(STEPS) \
		--browser $(IN)

# Playwright 1.66 sends a command that no stock Firefox up to 157 knows.
.venv/playwright-for-firefox: | .venv/bin/pip
	.venv/bin/pip install --quiet --target $@ 'playwright==1.63.*'

lint: .venv/.dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	npm install --no-audit --no-fund --no-package-lock
	npx biome ci

bench: .venv-bench/.bench
	.venv-bench/bin/python -m benchmarks $(ROWS)

.venv/bin/pip .venv-bench/bin/pip: %/bin/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $*

.venv/.run: $(SETUP) | .venv/bin/pip
	.venv/bin/pip install --quiet --editable .
	touch $@

.venv/.dev: $(SETUP) | .venv/bin/pip
	.venv/bin/pip install --quiet --no-compile --editable '.[dev]'
	touch $@

.venv-bench/.bench: $(SETUP) | .venv-bench/bin/pip
	.venv-bench/bin/pip install --quiet --editable '.[bench]'
	touch $@

docs: .venv/.dev
	.venv/bin/python -m tests.pages.links_table
	.venv/bin/python -m tests.pages.glossary_table
