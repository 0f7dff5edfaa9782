"""Other people's motion, as sittings. docs/datasets.md describes the layouts."""

from .clips import read_clips
from .dexycb import read_dexycb
from .grab import read_grab
from .job import Job

__all__ = ["Job", "read_clips", "read_dexycb", "read_grab"]
