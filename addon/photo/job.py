"""The inputs of one reconstruction. They hold no Blender data, so that the worker can be given them."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from ...engine.photo.image_file import read_mask, read_photo
from ...engine.photo.observation import Photo
from ...engine.photo.request import PhotoRequest

NOT_IN_FILE_NAMES = re.compile(r'[\\/:*?"<>|\x00-\x1f]|\.$')


@dataclass(frozen=True)
class Picture:
    """A picture file, on disk or in memory. Equal pictures have the same pixels."""

    name: str
    file: Path | bytes
    modified: int = 0

    @classmethod
    def at(cls, path: Path) -> Picture:
        return cls(path.name, path, path.stat().st_mtime_ns if path.is_file() else 0)

    def path(self, scratch_folder: str) -> Path:
        """Return a path to read. Bytes are written to the scratch folder, so that they are read as any file is."""
        if isinstance(self.file, Path):
            return self.file
        path = Path(scratch_folder, NOT_IN_FILE_NAMES.sub("_", self.name))
        path.write_bytes(self.file)
        return path


@dataclass(frozen=True, eq=False)
class PhotoJob:
    picture: Picture
    request: PhotoRequest  # without its mask
    mask: Picture | None = None

    def load(self) -> tuple[Photo, PhotoRequest]:
        photo = _photo(self.picture)
        if self.mask is None:
            return photo, self.request
        with TemporaryDirectory(prefix="handful-") as folder:
            mask = read_mask(self.mask.path(folder), photo)
        return replace(photo, orientation=1), replace(self.request, mask=mask)  # both are upright now


@lru_cache(maxsize=1)  # the engine remembers what it has found in a Photo
def _photo(picture: Picture) -> Photo:
    with TemporaryDirectory(prefix="handful-") as folder:
        return read_photo(picture.path(folder))
