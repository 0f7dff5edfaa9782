"""Build the Blender extension: a zip for each platform and Python, with the wheels of tools/wheels.lock.

    python tools/build_zips.py [TARGET ...] [--output dist]

It needs only Python and pip, and the same sources give the same bytes.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import tomllib
from pathlib import Path

from repack_wheels import archived, repacked
from zip_targets import LOCK, MOST_BYTES, PYPROJECT, ROOT, TARGETS, Target, download

WHEEL_CACHE = ROOT / "build" / "wheels"


def sources() -> list[Path]:
    """What pip would install, with the licences and without the training code."""
    patterns = ["*.py", *PYPROJECT["tool"]["setuptools"]["package-data"]["handful"]]
    patterns += PYPROJECT["project"]["license-files"]
    paths = {path for pattern in patterns for path in ROOT.glob(pattern) if path.is_file()}
    training = ROOT / "engine" / "training"
    return sorted((path for path in paths if not path.is_relative_to(training)), key=lambda path: path.parts)


def wheels(target: Target) -> list[Path]:
    """The target's pinned wheels, fetched unless the cache has them whole."""
    pins = tomllib.loads(LOCK.read_text("utf-8"))[target.name]
    missing = [
        "{}=={} --hash=sha256:{}".format(*name.split("-")[:2], digest)
        for name, digest in pins.items()
        if not (WHEEL_CACHE / name).exists() or hashlib.sha256((WHEEL_CACHE / name).read_bytes()).hexdigest() != digest
    ]
    if missing:
        download(target, missing, WHEEL_CACHE)
    return [WHEEL_CACHE / name for name in pins]


def manifest(target: Target, wheel_names: list[str]) -> str:
    added: dict[str, object] = {"platforms": [target.platform.name]}
    added["wheels"] = [f"./wheels/{name}" for name in wheel_names]
    if target.python.first_blender_without:
        added["blender_version_max"] = target.python.first_blender_without
    # First, because a key after a table's header would belong to that table.
    lines = [f"{key} = {json.dumps(value, indent=4)}" for key, value in added.items()]
    return "\n".join([*lines, (ROOT / "blender_manifest.toml").read_text("utf-8")])


def build(target: Target, folder: Path) -> Path:
    bundled = dict(repacked(path, target) for path in wheels(target))
    members = {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in sources()}
    members["blender_manifest.toml"] = manifest(target, list(bundled)).encode()
    members |= {f"wheels/{name}": contents for name, contents in bundled.items()}
    path = folder / f"handful-{PYPROJECT['project']['version']}-{target.name}.zip"
    unfinished = path.with_suffix(".part")
    folder.mkdir(parents=True, exist_ok=True)
    unfinished.write_bytes(archived(members))
    if unfinished.stat().st_size > MOST_BYTES:
        raise SystemExit(f"{unfinished} is over the limit of {MOST_BYTES / 1e6:.0f} MB.")
    return unfinished.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"default: all of {', '.join(TARGETS)}")
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(TARGETS):
        parser.error(f"unknown target {', '.join(unknown)}; choose from {', '.join(TARGETS)}")
    for name in arguments.targets or TARGETS:
        path = build(TARGETS[name], arguments.output)
        print(f"{path.stat().st_size / 1e6:5.1f} MB  {path}")


if __name__ == "__main__":
    main()
