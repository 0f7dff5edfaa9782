"""Pin the wheels of every zip in tools/wheels.lock, from the dependencies in pyproject.toml.

    pip install uv
    python tools/lock_wheels.py

uv resolves them, because pip judges a requirement's markers by the machine that it runs on.
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from zip_targets import LOCK, OLDEST_MACOS, PYPROJECT, SHIPPED_WITH_BLENDER, TARGETS, Target, download

HELD_BACK = ("mapbox-earcut<2.1",)  # later ones bundle Microsoft's C++ runtime, which a GPL work may not carry


def resolve(target: Target) -> list[str]:
    """The newest releases that work with the oldest numpy of the target's Blenders."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--quiet", "--no-header", "--no-annotate"]
    command += ["--only-binary=:all:", f"--python-version={target.python.version}"]
    command += [f"--python-platform={target.platform.triple}"]
    command += [f"--no-emit-package={name}" for name in SHIPPED_WITH_BLENDER]
    wanted = "\n".join([*PYPROJECT["project"]["dependencies"], *HELD_BACK, f"numpy=={target.python.oldest_numpy}"])
    environment = {**os.environ, "MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    output = subprocess.check_output(command, input=wanted, text=True, env=environment)
    return [line for line in output.splitlines() if line and not line.startswith("#")]


def main() -> None:
    lines = ["# Each zip's wheels and their SHA-256. Written by tools/lock_wheels.py."]
    for name, target in TARGETS.items():
        lines += ["", f'["{name}"]']
        with tempfile.TemporaryDirectory() as folder:
            download(target, resolve(target), Path(folder))
            for wheel in sorted(Path(folder).iterdir()):
                lines.append(f'"{wheel.name}" = "{hashlib.sha256(wheel.read_bytes()).hexdigest()}"')
    LOCK.write_text("\n".join([*lines, ""]), "utf-8")


if __name__ == "__main__":
    main()
