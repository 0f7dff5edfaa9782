"""Rewriting the few wheels that a zip cannot carry as they are published. No file of code is changed."""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import re
from collections.abc import Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from zip_targets import Target

# The files to keep, beside the metadata. The rest of libigl holds Triangle, whose licence bars sale.
KEPT = {"libigl": re.compile(r"igl/(__init__\.py|pyigl_core\.[^/]+)")}
LIBRARY_DATA = re.compile(r"[^/]+\.data/(platlib|purelib)/")  # Blender before 4.4 leaves these where no import looks
LOCAL_VERSION = "+handful"
NOTICE = """Handful's build repacked {wheel} from PyPI, with tools/repack_wheels.py.
Files were left out or moved, or its tag was changed, and its metadata says so. No other file was changed.
"""
UNIX = 3  # a zip's code for the system that made it, whichever really did


def repacked(path: Path, target: Target) -> tuple[str, bytes]:
    """The file name and the contents with which a published wheel goes into the target's zip."""
    name, version, python, abi, platforms = path.stem.split("-")
    info = f"{name}-{version}.dist-info/"
    new_python = target.python.tag if abi == "abi3" else python  # Blender 4.3.0 skips one with an older Python's tag
    with ZipFile(path) as wheel:
        members = [member for member in wheel.namelist() if not member.endswith("/")]
        kept = [member for member in members if name not in KEPT or member.startswith(info) or KEPT[name].match(member)]
        is_trimmed, is_moved = kept != members, any(map(LIBRARY_DATA.match, kept))
        if not (is_trimmed or is_moved or new_python != python):
            return path.name, path.read_bytes()
        files = {LIBRARY_DATA.sub("", member): wheel.read(member) for member in kept if member != f"{info}RECORD"}

    files[f"{info}WHEEL"] = files[f"{info}WHEEL"].replace(f"Tag: {python}-".encode(), f"Tag: {new_python}-".encode())
    files[f"{info}METADATA"] = re.sub(
        rb"(?m)^Version: \S+", rb"\g<0>" + LOCAL_VERSION.encode(), files[f"{info}METADATA"], count=1
    )
    files[f"{info}REPACKED"] = NOTICE.format(wheel=path.name).encode()
    # Blender unpacks a wheel only if no metadata folder of its name is there, so ours must not pass for the original.
    new_info = f"{name}-{version}{LOCAL_VERSION}.dist-info/"
    files = {member.replace(info, new_info): contents for member, contents in files.items()}
    files[f"{new_info}RECORD"] = _record(files, f"{new_info}RECORD")
    # Of two extensions' wheels of one release, Blender takes the later file name. A local version sorts after the
    # original, and a build number before it: a trimmed wheel must give way to a whole one.
    release = f"{version}-1" if is_trimmed else f"{version}{LOCAL_VERSION}"
    return f"{name}-{release}-{new_python}-{abi}-{platforms}.whl", archived(files)


def archived(files: Mapping[str, bytes]) -> bytes:
    """A zip with no dates, so that the same files give the same bytes."""
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, contents in files.items():
            entry = ZipInfo(name)
            entry.create_system, entry.external_attr = UNIX, 0o644 << 16
            archive.writestr(entry, contents, ZIP_STORED if name.endswith(".whl") else ZIP_DEFLATED)
    return packed.getvalue()


def record_hash(contents: bytes) -> str:
    """A file's hash, as a wheel's RECORD gives it."""
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).decode().rstrip("=")


def _record(files: Mapping[str, bytes], own_name: str) -> bytes:
    rows = [(name, record_hash(contents), len(contents)) for name, contents in files.items()]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows([*rows, (own_name, "", "")])
    return text.getvalue().encode()
