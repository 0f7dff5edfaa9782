# Each target installs what it needs into $(VENV). docs/development.md describes them.

# bpy exists for two Pythons only: 3.11 gets Blender 4.5, and 3.13 gets Blender 5.2.
PYTHON ?= $(shell for name in python3 python3.11 python3.13; do \
	$$name -c 'import sys; sys.exit(sys.version_info[:2] not in ((3, 11), (3, 13)))' 2>/dev/null && echo $$name && break; done)
VENV ?= .venv
PROMPT ?= drink from the mug

WINDOWS := $(abspath $(VENV))/windows
CONDA := micromamba create --quiet --yes --platform win-64 --override-channels --channel conda-forge
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test test-windows lint reference dist clean

demo: export HANDFUL_PROMPT = $(PROMPT)
demo: $(VENV)/has-handful
	$(BIN)/handful animate examples/mug.glb "$$HANDFUL_PROMPT" --body -o out/demo.blend --preview out/demo.png

# A file's tests stay in one process, so that they share its fixtures. glibc keeps freed arrays' pages for the next ones.
test: export MALLOC_MMAP_THRESHOLD_ = 33554432
test: export MALLOC_TRIM_THRESHOLD_ = 268435456
test: $(VENV)/has-handful $(VENV)/has-group-test
	$(BIN)/pytest --numprocesses=logical --dist=loadfile --no-loadscope-reorder $(TESTS)

# Installs the Windows zip under Wine, and uses it.
test-windows: $(VENV)/has-handful $(VENV)/has-group-test $(VENV)/has-windows
	$(BIN)/pytest tests/windows/test_windows_zip.py

# mypy names a package after its folder, and a checkout's folder can have any name.
lint: $(VENV)/has-handful $(VENV)/has-group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	link=$$(mktemp -d) && trap 'rm -r "$$link"' EXIT && ln -s "$$PWD" "$$link/handful" && \
		MYPYPATH="$$link" $(BIN)/mypy -p handful

# torch and smplx, without which the tests of training, and of skinning against MANO's own code, are skipped.
reference: $(VENV)/has-group-reference $(VENV)/has-training

dist: $(VENV)/has-group-dist
	$(BIN)/python tools/build_zips.py
	$(BIN)/python tools/check_zips.py

clean:
	rm -rf .venv .venv-* .*_cache .hypothesis *.egg-info build dist out

$(VENV)/has-pip:
	@test -n "$(PYTHON)" || { echo "Handful needs Python 3.11 or 3.13: run make PYTHON=/path/to/python." >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) "pip>=25.1"
	@touch $@

$(VENV)/has-handful: pyproject.toml $(VENV)/has-pip
	$(INSTALL) --editable . --group blender
	@touch $@

$(VENV)/has-training: $(VENV)/has-handful
	$(INSTALL) --editable ".[train]" --group blender
	@touch $@

# Windows' Python with bpy, the C++ runtime of blender.exe 4.2 to 5.0, and a Wine prefix.
$(VENV)/has-windows: pyproject.toml $(VENV)/has-pip
	@command -v wine >/dev/null && command -v micromamba >/dev/null || { echo "This needs wine and micromamba." >&2; exit 1; }
	rm -rf "$(WINDOWS)"
	$(CONDA) --prefix "$(WINDOWS)/python" python=$$($(BIN)/python -c 'import sys; print(*sys.version_info[:2], sep=".")')
	$(CONDA) --prefix "$(WINDOWS)/runtime" --no-deps vc14_runtime=14.29
	$(INSTALL) --target "$(WINDOWS)/python/Lib/site-packages" --platform win_amd64 --only-binary=:all: --no-compile --group blender
	ld -m i386pep --shared --entry 0 -o "$(WINDOWS)/python/bcryptprimitives.dll" tests/windows/bcryptprimitives.def
	WINEPREFIX="$(WINDOWS)/wine" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=" wine winecfg -v win10
	@touch $@

$(VENV)/has-group-%: pyproject.toml $(VENV)/has-pip
	$(INSTALL) --group $*
	@touch $@
