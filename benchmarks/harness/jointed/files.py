"""Assemblies from glTF files, with the true joints of their folder's joints.csv."""

from __future__ import annotations

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np

from handful.engine.arrays import unit
from handful.engine.formats import Convention
from handful.engine.io.assemblies import pieces_of
from handful.engine.io.mesh_file import read_objects
from handful.engine.scene.joint import Joint
from handful.engine.scene.mesh import Subject


def labels(folder: Path) -> dict[Path, dict[str, Joint]]:
    """Return each file's joints by part. The table has the columns file, part, joint, pivot, axis, low and high.

    It does not say which end is shut, so that is taken to be the end nearer to the pose in the file.
    """
    found: dict[Path, dict[str, Joint]] = {}
    with (folder / "joints.csv").open(newline="", encoding="utf-8") as table:
        for row in csv.DictReader(table):
            pivot, axis = (np.array(row[column].split(), float) for column in ("pivot", "axis"))
            limits = np.array([row["low"], row["high"]], float)
            low, high = np.radians(limits) if row["joint"] == "hinge" else limits
            ends = (0.0, high) if low == -high else sorted((low, high), key=abs)
            joint = Joint(row["joint"], pivot, unit(axis), low, high, *ends)
            found.setdefault(folder / f"{row['file']}.glb", {})[row["part"]] = joint
    return found


def load_assembly(path: Path, joints: dict[str, Joint] | None = None) -> Subject:
    """Return all of a file as one Subject, with any true joints on its pieces."""
    pieces = pieces_of(read_objects(path, Convention()))
    pieces = tuple(replace(piece, joint=(joints or {}).get(piece.name)) for piece in pieces)
    pieces = tuple(sorted(pieces, key=lambda piece: bool(piece.parent)))
    return Subject(pieces[0].name, pieces)
