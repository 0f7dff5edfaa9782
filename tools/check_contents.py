"""What a zip's wheels may not hold, judged by their bytes, so that renamed and statically linked code is found too."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from zipfile import ZipFile

from repack_wheels import LIBRARY_DATA, record_hash

# Lower-case text that survives compilation, by what it gives away.
BARRED = {
    "Shewchuk's Triangle, whose licence bars sale": (b"jrs@cs.berkeley.edu", b"no compensation is received"),
    "TetGen, which is under the Affero GPL": (b"tetgenio", b"tetgenmesh"),
    "Intel's MKL, which is not free software": (b"intel mkl fatal error", b"intel onemkl fatal error"),
    "Microsoft's C++ runtime, which is not free software": ("microsoft® c runtime library".encode("utf-16-le"),),
    "terms that bar commercial use": (
        *(b"commercial use only", b"commercial purposes only", b"research purposes only"),
        *(b"not for commercial", b"not be used for commercial", b"may not be sold"),
    ),
}
# Code from MSVC 14.40 or later crashes if it locks a mutex under the runtime of blender.exe 4.2 to 5.0, which is 14.29.
LOCKS_MUTEX = (b"msvcp140.dll", b"_mtx_lock")
MAY_LOCK = (
    "onnxruntime-",  # only the worker imports it
    "libigl-2.6.3-",  # only igl.bbw locks, which Handful does not call
)


def content_faults(file: str, wheel: ZipFile) -> Iterator[str]:
    """The faults of one wheel, whose file name is `file`."""
    names = [name for name in wheel.namelist() if not name.endswith("/")]
    record = next(name for name in names if name.endswith(".dist-info/RECORD") and name.count("/") == 1)
    hashes = {row[0]: row[1] for row in csv.reader(wheel.read(record).decode().splitlines()) if row and row[1]}
    if any(map(LIBRARY_DATA.match, names)):
        yield f"{file} has libraries under .data, where Blender before 4.4 does not find them"
    for name in names:
        contents = wheel.read(name)
        if name != record and hashes.pop(name, None) != record_hash(contents):
            yield f"{name} does not match the RECORD of {file}"
        lowered = contents.lower()
        yield from (f"{name} holds {what}" for what, marks in BARRED.items() if any(mark in lowered for mark in marks))
        if all(mark in lowered for mark in LOCKS_MUTEX) and not file.startswith(MAY_LOCK):
            yield f"{name} locks mutexes of the C++ runtime, which can crash blender.exe 4.2 to 5.0"
    yield from (f"{file} lacks {name}, which its RECORD lists" for name in hashes if not name.endswith("/"))
