"""Check zips for any platform, without running them: that each has every wheel it needs, and no barred code.

    python tools/check_zips.py [ZIP ...]

The default is every zip in dist/. Blender's own validation does not notice a missing dependency.
"""

from __future__ import annotations

import re
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from email import message_from_bytes
from email.message import Message
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from check_contents import content_faults
from packaging import tags
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename
from zip_targets import MOST_BYTES, OLDEST_MACOS, PYPROJECT, ROOT, SHIPPED_WITH_BLENDER, TARGETS, Target

BLENDERS_OWN = {"charset-normalizer": "2.0.10", "requests": "2.27.1"}  # in the oldest Blender
MARKERS = {
    "linux-x64": ("posix", "linux", "Linux", "x86_64"),
    "windows-x64": ("nt", "win32", "Windows", "AMD64"),
    "macos-arm64": ("posix", "darwin", "Darwin", "arm64"),
}
# Where Windows unpacks a wheel, for a user's name of 20 letters. A path ends at 260.
WINDOWS_FOLDER = (
    "C:/Users/{}/AppData/Roaming/Blender Foundation/Blender/4.5/extensions/.local/lib/python3.11/site-packages/"
)
LONGEST_NAME = 259 - len(WINDOWS_FOLDER.format("x" * 20))
NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\\]|[. ](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d)([./]|$)', re.IGNORECASE)


def faults(path: Path) -> Iterator[str]:
    target = next(target for name, target in TARGETS.items() if path.stem.endswith(name))
    if path.stat().st_size >= MOST_BYTES:
        yield f"it is over {MOST_BYTES / 1e6:.0f} MB"
    with ZipFile(path) as archive:
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
        names = archive.namelist()
        wheels = {Path(name).name: ZipFile(BytesIO(archive.read(name))) for name in names if name.endswith(".whl")}
    if manifest["platforms"] != [target.platform.name]:
        yield f"its manifest is for {manifest['platforms']}"
    if differing := {Path(name).name for name in manifest["wheels"]} ^ set(wheels):
        yield f"it and its manifest disagree on {', '.join(sorted(differing))}"
    yield from _name_faults(names, target)
    yield from _name_faults([name for wheel in wheels.values() for name in wheel.namelist()], target)
    yield from (fault for file, wheel in wheels.items() for fault in content_faults(file, wheel))
    metadata = {name: _metadata(wheel) for name, wheel in wheels.items()}
    yield from _wheel_faults(metadata, target)
    yield from _missing({canonicalize_name(facts["Name"]): facts for facts in metadata.values()}, target)


def _metadata(wheel: ZipFile) -> Message:
    name = next(name for name in wheel.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
    return message_from_bytes(wheel.read(name))


def _name_faults(names: list[str], target: Target) -> Iterator[str]:
    spellings = Counter(name.casefold() for name in set(names))
    yield from (f"several files are named {name} but for case" for name, count in spellings.items() if count > 1)
    if target.platform.name == "windows-x64":
        unfit = (name for name in names if len(name) > LONGEST_NAME or NOT_ON_WINDOWS.search(name))
        yield from (f"Windows cannot unpack {name}" for name in unfit)


def _wheel_faults(metadata: dict[str, Message], target: Target) -> Iterator[str]:
    python, interpreter = _numbers(target.python.version), target.python.tag
    platforms = list(target.platform.wheel_tags)
    if target.platform.name == "macos-arm64":
        platforms = list(tags.mac_platforms(_numbers(OLDEST_MACOS), "arm64"))
    usable = {
        *tags.cpython_tags(python, [interpreter], platforms),
        *tags.compatible_tags(python, interpreter, platforms),
    }
    for file, facts in metadata.items():
        name, _, _, offered = parse_wheel_filename(file)
        if usable.isdisjoint(offered) or target.python.version not in SpecifierSet(facts.get("Requires-Python", "")):
            yield f"{file} is not for this platform and Python"
        if all(tag.abi == "abi3" and tag.interpreter != interpreter for tag in offered):
            yield f"{file} has an older Python's tag, for which Blender 4.3.0 skips it"
        if name in SHIPPED_WITH_BLENDER:
            yield f"{file} would replace Blender's own"


def _missing(bundled: dict[str, Message], target: Target) -> Iterator[str]:
    """Follow the project's dependencies, with their extras, as the target's Python would judge their markers."""
    python = target.python.version
    markers = dict(
        zip(("os_name", "sys_platform", "platform_system", "platform_machine"), MARKERS[target.platform.name])
    )
    markers |= {"python_version": python, "python_full_version": f"{python}.0"}
    versions = {name: facts["Version"] for name, facts in bundled.items()}
    versions |= {**BLENDERS_OWN, "numpy": target.python.oldest_numpy}
    wanted, seen = [(text, "") for text in PYPROJECT["project"]["dependencies"]], set()
    while wanted:
        text, extra = wanted.pop()
        requirement = Requirement(text)
        if (text, extra) in seen or (
            requirement.marker and not requirement.marker.evaluate(markers | {"extra": extra})
        ):
            continue
        seen.add((text, extra))
        name = canonicalize_name(requirement.name)
        if name not in versions or versions[name] not in requirement.specifier:
            yield f"it lacks {name}{requirement.specifier}"
        elif name in bundled:
            needs = bundled[name].get_all("Requires-Dist", [])
            wanted += [(need, extra) for need in needs for extra in ("", *requirement.extras)]


def _numbers(version: str) -> tuple[int, int]:
    major, minor = map(int, version.split("."))
    return major, minor


def main() -> None:
    paths = [*map(Path, sys.argv[1:])] or sorted((ROOT / "dist").glob("*.zip"))
    found = {path: list(faults(path)) for path in paths}
    for path, wrong in found.items():
        print(f"{path.stat().st_size / 1e6:5.1f} MB  {path.name}: {'; '.join(wrong) or 'complete'}")
    if not paths or any(found.values()):
        raise SystemExit("Not every zip is fit to publish." if paths else "There is no zip in dist/.")


if __name__ == "__main__":
    main()
