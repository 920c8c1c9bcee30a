PYTHON ?= $(shell cat .python-version)
PORT ?= 8080

UV := $(or $(shell command -v uv),.uv/bin/uv)
BIN := .venv/bin
# Each test process loads the models, so their number is limited; torch gets one thread in each.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile
ENV := .venv/.installed
TOOLS := .venv-tools/.installed
LITELLM := .venv-litellm/.installed

.PHONY: run prepare test test-slow lint docs check-wheel test-integration test-stress bench

run: $(ENV)  ## lexmend in repair mode before a small local model
	$(BIN)/lexmend serve --upstream local --mode repair --port $(PORT)

prepare: $(ENV)  ## the environment and the models
	$(BIN)/lexmend prepare

test: prepare  ## TESTS= passes arguments to pytest
	$(PYTEST) $(TESTS)

test-slow: prepare  ## the tests that start many processes, train or wait
	$(PYTEST) -m slow $(TESTS)

lint: $(ENV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: $(ENV)  ## write the generated parts of docs/
	$(BIN)/python -m scripts.generate_docs

check-wheel: $(ENV)  ## build the wheel, and run it in a new environment
	$(BIN)/pytest -m wheel tests/integration/test_wheel.py

test-integration: prepare $(TOOLS) $(LITELLM)
	@for program in chromium nginx prometheus promtool; do PATH="$$PATH:/usr/sbin" command -v $$program >/dev/null || \
		{ echo "$$program is missing. On Debian: sudo apt-get install chromium nginx-light prometheus" >&2; exit 1; }; done
	$(BIN)/pytest -m integration tests/integration

test-stress: prepare  ## 1,000 streams and the soak
	$(BIN)/pytest -m stress tests/stress

bench: $(ENV)
	$(BIN)/lexmend-bench run --preset small --out runs/small

.uv/bin/uv:
	python3 -m pip install --quiet --root-user-action=ignore --target .uv uv

.venv/pyvenv.cfg: .python-version | $(UV)
	$(UV) venv --clear --seed --python $(PYTHON) .venv

# PyPI's torch for Linux needs gigabytes of CUDA, so it is used only if PyTorch's CPU index cannot be reached.
$(ENV): .venv/pyvenv.cfg pyproject.toml | $(UV)
	UV_HTTP_RETRIES=0 $(UV) pip install --quiet --python .venv --torch-backend cpu torch 2>/dev/null || \
		echo "PyTorch's CPU index cannot be reached; installing torch from PyPI."
	$(UV) pip install --python .venv --editable '.[dev]'
	touch $@

# These pin versions of their own, so each has an environment apart from lexmend's.
.venv-%/.installed: tests/integration/requirements-%.txt .python-version | $(UV)
	$(UV) venv --clear --python $(PYTHON) $(@D)
	$(UV) pip install --quiet --python $(@D) --requirements $<
	touch $@
