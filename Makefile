PYTHON ?= python3
BIN := .venv/bin
# The tests start the command hundreds of times, and it must not be compiled afresh for each.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run table deb lock install uninstall test lint test-kernel test-webkit mutants bench mounts

run: .venv/.run
	$(BIN)/launcher run --sim --game

table: .venv/.table
	$(BIN)/launcher table --sim --game --open

# In a venv of its own, which needs no compiler on any Pi.
deb: .cache/deb/bin/pip
	.cache/deb/bin/python -m deb.build

lock: | $(BIN)/pip
	$(BIN)/python scripts/lock.py

install:
	scripts/install $(if $(TABLE),--table) $(if $(HOTSPOT),--hotspot) $(if $(SOUND),--sound)

uninstall:
	scripts/install --uninstall

test: lint
	@scripts/need locales mosquitto mosquitto-clients chromium-headless-shell fonts-dejavu-core picocom nodejs npm g++ git openssl \
		systemd alsa-utils ffmpeg sox sigrok-cli lintian groff-base
	$(BIN)/pytest --numprocesses 5 --dist loadfile --no-loadscope-reorder

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check --quiet
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache >.venv/imports.log || { cat .venv/imports.log; exit 1; }

test-kernel: .venv/.dev
	@scripts/need linux-source-6.12 qemu-system-x86 qemu-user-static mmdebstrap git gcc flex bison bc libelf-dev xz-utils \
		e2fsprogs dosfstools
	$(BIN)/python -m tests.kernel $(ONLY) $(ARGS)

test-webkit: .venv/.dev
	@scripts/need webkit2gtk-driver xvfb xauth
	$(BIN)/pytest tests/table/webkit_match.py

mutants: .venv/.mutants
	$(BIN)/python -m tests.mutation $(ARGS)

bench: .venv/.bench
	@scripts/need mosquitto gcc alsa-utils ffmpeg sox qemu-user git chromium-headless-shell fonts-dejavu-core
	$(BIN)/python -m benchmarks $(ARGS)

mounts:
	@scripts/need openscad xvfb xauth libgl1-mesa-dri librsvg2-bin fonts-dejavu-core
	$(PYTHON) hardware/mounts/render.py

$(BIN)/pip:
	@PYTHON=$(PYTHON) scripts/need venv compiler
	$(PYTHON) -m venv .venv

.cache/deb/bin/pip:
	@PYTHON=$(PYTHON) scripts/need venv
	$(PYTHON) -m venv .cache/deb

.venv/.run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.table .venv/.dev .venv/.bench .venv/.mutants: .venv/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
