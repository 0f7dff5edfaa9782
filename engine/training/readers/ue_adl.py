"""The UE_ADL database: markers on both arms of seated people who drink, reach and comb their hair.

The joints are marked only in each person's static trial, so they are carried by the rigid clusters of markers.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.signal import butter, sosfiltfilt

from ...arrays import UP, Array, frame, rigid, transform, unit
from ...errors import HandfulError

Task = Literal["drink", "forward", "across", "comb"]
Markers = dict[str, Array]  # (T, 3) metres by name, and NaN where the cameras lost one

TASKS: dict[str, Task] = {"D": "drink", "F": "forward", "A": "across", "C": "comb"}
FITTED_PEOPLE, HELD_OUT_PEOPLE = range(1, 13), range(13, 17)
RATE = 100.0  # frames a second
CUTOFF = 10.0  # Hz, of the low-pass filter that the database's authors use
HEADER_LINES, NAMES_LINE = 5, 2
LONGEST_GAP = 20  # frames in a row without a cluster, above which a trial is left out
MOST_MISFIT = 0.012  # metres, root mean square, above which a cluster's markers are taken to be mislabelled
CENTRE_PRIOR = 0.01  # weight of the marked tubercle in the fit of a shoulder's centre, against 1 for the motion
CLUSTERS = ("SHO", "UAR", "LAR", "HAN")  # on the shoulder blade, the upper arm, the forearm and the hand
TRIAL_NAME = re.compile(r"ADL\d+([DFAC])([LR])\d+\.csv")


@dataclass(frozen=True, eq=False)
class ArmTrial:
    """One trial as a right arm's: (T, 3) metres along X outwards, Y forwards and Z above the table, at RATE."""

    person: int
    task: Task
    shoulder: Array
    elbow: Array
    wrist: Array
    rotation: Array  # (T, 3, 3) of the hand, in MANO's axes. It is in line with the forearm in the static trial
    fingertip: Array  # the index finger's
    sternum: Array
    other_shoulder: Array


def read_markers(path: Path) -> Markers:
    """Return the trajectories in one of Vicon's CSV files."""
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    if len(lines) <= HEADER_LINES or not lines[0].startswith("Trajectories"):
        raise HandfulError(f"{path.name} is not a table of marker trajectories.")
    columns = {name.rpartition(":")[2]: n for n, name in enumerate(lines[NAMES_LINE].split(",")) if name}
    width = max(columns.values()) + 3
    rows = [(line.split(",") + [""] * width)[:width] for line in lines[HEADER_LINES:] if line.strip(",")]
    table = np.array([[cell or "nan" for cell in row] for row in rows], float) / 1000
    return {name: table[:, column : column + 3] for name, column in columns.items()}


def cluster_motion(static: Array, moving: Array) -> Array:
    """Return the (T, 4, 4) motions that best take (N, 3) markers to (T, N, 3), and NaN where under three are seen."""
    seen = np.isfinite(moving).all(axis=-1, keepdims=True)
    counts, moving = seen.sum(axis=1, keepdims=True), np.nan_to_num(moving)
    before, after = ((points * seen).sum(axis=1, keepdims=True) / counts.clip(1) for points in (static, moving))
    left, _, right = np.linalg.svd(np.swapaxes((moving - after) * seen, 1, 2) @ (static - before))
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    motion = rigid(left @ right, (after - before @ np.swapaxes(left @ right, 1, 2))[:, 0])
    misfit = np.sqrt((((transform(motion, static) - moving) * seen) ** 2).sum(axis=(1, 2)) / counts[:, 0, 0].clip(1))
    motion[(counts[:, 0, 0] < 3) | (misfit > MOST_MISFIT)] = np.nan
    return motion


def joint_centre(first: Array, second: Array, guess: Array) -> Array:
    """Return the (3,) point that two (T, 4, 4) motions carry most nearly alike, near a guess."""
    apart = (first - second)[np.isfinite(first + second).all(axis=(1, 2)), :3]
    turn, shift = apart[..., :3].reshape(-1, 3), apart[..., 3].ravel()
    prior = CENTRE_PRIOR * len(apart)
    return np.linalg.solve(turn.T @ turn + prior * np.eye(3), prior * guess - turn.T @ shift)


def _filled(path: Array) -> Array | None:
    """Return a (T, ...) path with its gaps bridged and its noise filtered out, or None if a gap is too long."""
    flat = path.reshape(len(path), -1)
    seen = np.flatnonzero(np.isfinite(flat).all(axis=1))
    if np.diff(seen, prepend=-1, append=len(flat)).max() > LONGEST_GAP + 1:
        return None
    bridged = np.stack([np.interp(np.arange(len(flat)), seen, column[seen]) for column in flat.T], axis=1)
    return sosfiltfilt(butter(2, CUTOFF, fs=RATE, output="sos"), bridged, axis=0).reshape(path.shape)


def _hand_axes(along: Array, resting: Array, side: str) -> Array:
    """Return a hand's (3, 3) axes in the static trial: towards the elbow, off its back, and to the thumb.

    There it is in line with a forearm that runs `along`. It lies palm down after each of (N, 4, 4) `resting` motions.
    """
    return frame(along, np.nanmedian(resting[:, 2, :3], axis=0)) * [1, 1, 1 if side == "R" else -1]


def read_person(folder: Path, person: int) -> Iterator[ArmTrial]:
    """Yield a person's trials, less those in which a cluster is lost for long."""
    folder = folder / f"ADL{person:03}"
    if (calibration := next(folder.glob("*_static.csv"), None)) is None:
        raise HandfulError(f"{folder} has no static trial: give the folder of the UE_ADL database.")
    static = {name: np.nanmedian(path, axis=0) for name, path in read_markers(calibration).items()}
    files = [(found, read_markers(path)) for path in sorted(folder.iterdir()) if (found := TRIAL_NAME.match(path.name))]

    def motion_of(markers: Markers, cluster: str) -> Array:
        names = [f"{cluster}{number}" for number in range(1, 5)]
        return cluster_motion(np.array([static[n] for n in names]), np.stack([markers[n] for n in names], axis=1))

    motions = [{s + c: motion_of(markers, s + c) for s in "RL" for c in CLUSTERS} for _, markers in files]
    joined = {cluster: np.concatenate([each[cluster] for each in motions]) for cluster in motions[0]}
    shoulders = {
        side: joint_centre(joined[side + CLUSTERS[0]], joined[side + CLUSTERS[1]], static[f"{side}GTH"])
        for side in "RL"
    }
    # Not everyone faces the same way in the laboratory.
    right, left = (transform(np.array([each[f"{s}SHO"][0] for each in motions]), shoulders[s][None]) for s in "RL")
    rightward = unit(np.nanmedian(right - left, axis=0)[0] * [1, 1, 0])
    for (found, markers), motion in zip(files, motions, strict=True):
        side, other = found[2], "L" if found[2] == "R" else "R"
        elbow = (static[f"{side}LEP"] + static[f"{side}MEP"]) / 2
        wrist = (static[f"{side}SPR"] + static[f"{side}SPU"]) / 2
        carried = {
            "shoulder": (f"{side}SHO", shoulders[side]),
            "elbow": (f"{side}UAR", elbow),
            "wrist": (f"{side}HAN", wrist),
            "other_shoulder": (f"{other}SHO", shoulders[other]),
        }
        points = {name: transform(motion[cluster], point[None])[:, 0] for name, (cluster, point) in carried.items()}
        points |= {"fingertip": markers[f"{side}FTP"], "sternum": markers["STRN"]}
        axes = np.array([rightward if side == "R" else -rightward, np.cross(UP, rightward), UP])
        hand = _hand_axes(elbow - wrist, np.array([each[f"{side}HAN"][0] for each in motions]), side)
        rotation = axes @ motion[f"{side}HAN"][:, :3, :3] @ hand
        paths = {name: _filled(path @ axes.T) for name, path in points.items()} | {"rotation": _filled(rotation)}
        whole = {name: path for name, path in paths.items() if path is not None}
        if len(whole) == len(paths):
            yield ArmTrial(person, TASKS[found[1]], **whole)


def read_ue_adl(folder: Path, people: Iterable[int]) -> list[ArmTrial]:
    """Return the trials of some people, who are numbered from 1 to 16."""
    return [trial for person in people for trial in read_person(folder, person)]
