"""These tests use the engine's props, the add-on's scenes and the benchmark's characters."""

import sys
from pathlib import Path

TESTS = Path(__file__).parents[1]
sys.path += [str(folder) for folder in (TESTS / "engine", TESTS / "addon", TESTS.parent / "benchmarks")]
