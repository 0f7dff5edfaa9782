name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  lint-and-zips:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make lint dist
      - uses: actions/upload-artifact@v4
        with:
          name: zips
          path: dist/*.zip
          compression-level: 0
          retention-days: 7

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-15]
        python: ["3.11", "3.13"] # Blender 4.5 and 5.2
        include:
          # Windows has no `resource` module, which the benchmarks import.
          - os: windows-2022
            left-out: --ignore tests/benchmarks
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: Install what bpy links against
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends \
            libegl1 libgl1 libgl1-mesa-dri libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1
      - name: Install Handful
        run: |
          python -m pip install "pip>=25.1"
          python -m pip install --editable . --group blender --group test
      - name: Install what the tests of training need
        if: runner.os == 'Linux' && matrix.python == '3.11'
        run: python -m pip install --editable ".[train]" --group blender --group reference
      - name: Run the demo
        run: handful animate examples/mug.glb "pick up the mug" -o out/demo.blend --preview out/demo.png
      - name: Test
        run: pytest --numprocesses=logical --dist=loadfile ${{ matrix.left-out }}
