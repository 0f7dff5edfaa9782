"""Readers that turn other people's motion into recordings. docs/datasets.md describes the layouts."""

from .clips import read_clips
from .dexycb import read_dexycb
from .grab import read_grab
from .job import ReadJob

__all__ = ["ReadJob", "read_clips", "read_dexycb", "read_grab"]
