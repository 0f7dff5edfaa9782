"""The characters are the benchmark's. Each is built once, and appended to the scenes that need it."""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    return tmp_path_factory.mktemp("characters")


@pytest.fixture(scope="session")
def mixamo(library):
    from harness import characters

    return characters.stored(characters.mixamo, library / "mixamo.blend")


@pytest.fixture(scope="session")
def rigify(library):
    from harness import characters

    return characters.stored(characters.rigify, library / "rigify.blend")
