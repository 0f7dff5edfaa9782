"""The platforms and Pythons that get a zip, and how to fetch wheels for them."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
LOCK = ROOT / "tools" / "wheels.lock"
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
# Bundled wheels come before Blender's own packages and are shared between extensions, so these are never bundled.
SHIPPED_WITH_BLENDER = ("certifi", "charset-normalizer", "idna", "numpy", "requests", "urllib3")
OLDEST_MACOS = "13.0"  # in wheels' tags, which give no minor version; onnxruntime's code needs 13.4
MOST_BYTES = 150_000_000


@dataclass(frozen=True)
class Platform:
    name: str  # Blender's
    triple: str  # uv's
    wheel_tags: tuple[str, ...]


@dataclass(frozen=True)
class Python:
    version: str
    blenders: str  # the official builds that have it, for the zip's name
    oldest_numpy: str  # among those builds
    first_blender_without: str | None = None

    @property
    def tag(self) -> str:
        return f"cp{self.version.replace('.', '')}"


@dataclass(frozen=True)
class Target:
    platform: Platform
    python: Python

    @property
    def name(self) -> str:
        return f"blender-{self.python.blenders}-{self.platform.name}"


PLATFORMS = (
    # Blender needs glibc 2.28.
    Platform("linux-x64", "x86_64-manylinux_2_28", tuple(f"manylinux_2_{minor}_x86_64" for minor in range(28, 16, -1))),
    Platform("windows-x64", "x86_64-pc-windows-msvc", ("win_amd64",)),
    Platform("macos-arm64", "aarch64-apple-darwin", (f"macosx_{OLDEST_MACOS.replace('.', '_')}_arm64",)),
)
PYTHONS = (Python("3.11", "4.2-to-5.0", "1.24.3", "5.1.0"), Python("3.13", "5.1-and-later", "2.2.0"))
TARGETS = {target.name: target for target in (Target(system, python) for python in PYTHONS for system in PLATFORMS)}


def download(target: Target, requirements: Iterable[str], folder: Path) -> None:
    """Fetch exactly these requirements, as the target's wheels. pip checks any hashes that they carry."""
    with tempfile.TemporaryDirectory() as scratch:
        listing = Path(scratch, "requirements.txt")
        listing.write_text("\n".join(requirements), "utf-8")
        command = [sys.executable, "-m", "pip", "download", "-qq", "--no-deps", "--only-binary=:all:"]
        command += [f"--python-version={target.python.version}"]
        command += [f"--platform={tag}" for tag in target.platform.wheel_tags]
        subprocess.run([*command, f"--dest={folder}", f"--requirement={listing}"], check=True)
