# Each target sets up what it needs in .venv, at the versions in constraints.txt.
PYTHON ?= python3
PY := .venv/bin/python
# Two workers of one thread each: more threads than cores only wait for each other.
PARALLEL := OMP_NUM_THREADS=1 $(PY) -m pytest -n 2

.PHONY: book serve pdf quick test test-processors test-wheel lint lab refresh bench pins clean

book: .venv/has-book
	$(PY) tools/build.py

pdf: .venv/has-dev book
	$(PY) tools/pdf.py

# The book as it was last built, for this machine alone. PORT=8001 picks another port.
PORT ?= 8000
serve:
	@test -d _build/html || $(MAKE) book
	$(PYTHON) -u -m http.server --bind 127.0.0.1 --directory _build/html $(PORT)

quick: lint
	$(PARALLEL) -q -m "not slow and not browser"

test: lint book
	$(PARALLEL) -m "not browser"
	$(PARALLEL) --dist loadscope --nbval --nbval-current-env chapters
	$(PY) -m pytest -rs -m browser tests/browser

# The stored outputs must hold on other instruction sets, BLAS kernels and thread counts (x86-64).
NBVAL := $(PY) -m pytest -q --dist loadscope --nbval --nbval-current-env chapters
AVX512 := X86_V4 AVX512_ICL AVX512_SPR
test-processors: .venv/has-dev
	OMP_NUM_THREADS=1 NPY_DISABLE_CPU_FEATURES="X86_V3 $(AVX512)" OPENBLAS_CORETYPE=Nehalem $(NBVAL) -n 2
	OMP_NUM_THREADS=2 NPY_DISABLE_CPU_FEATURES="$(AVX512)" OPENBLAS_CORETYPE=Haswell $(NBVAL) -n 1

test-wheel: .venv/has-dev
	bash tests/wheel.sh

lint: .venv/has-dev
	$(PY) -m ruff check
	$(PY) -m ruff format --check
	$(PY) -m mypy

lab: .venv/has-book
	PATH="$(CURDIR)/.venv/bin:$$PATH" $(PY) -m jupyterlab chapters

# Stores fresh outputs in the notebooks: all of them, or ONLY=05-graph-methods.
refresh: .venv/has-dev
	$(PY) tools/refresh.py $(ONLY)

# Every benchmark, or ONLY=graph. The one called "book" needs `make book` first.
bench: .venv/has-bench
	$(PY) -m benchmarks $(ONLY)

# Moves constraints.txt to the newest allowed versions, for every Python from 3.11 on.
pins: | $(PY)
	$(PY) -m pip install --quiet uv
	$(PY) -m uv pip compile pyproject.toml --extra bench --universal --python-version 3.11 \
	  --upgrade --quiet --no-annotate --no-header --no-emit-package sslcore -o constraints.txt

clean:
	rm -rf _build

$(PY):
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: name one with make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml constraints.txt | $(PY)
	$(PY) -m pip install --quiet --constraint constraints.txt --editable ".[$*]"
	@touch $@
