"""These tests make scenes as the add-on's do, and assemblies as the benchmark does."""

import sys
from pathlib import Path

sys.path += [str(Path(__file__).parents[1] / "addon"), str(Path(__file__).parents[2] / "benchmarks")]
