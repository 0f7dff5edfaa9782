"""Fit the posture prior to people 1 to 12 of the UE_ADL database, and write assets/posture.json.

python -m handful.engine.training.posture UE_ADL_FOLDER
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..arrays import Array, dot, length, unit
from ..body.posture import FILE, PosturePrior, hanging, wrist_angles
from ..errors import HandfulError
from .readers.ue_adl import FITTED_PEOPLE, ArmTrial, read_ue_adl

OFF_THE_TABLE = 0.05  # metres from its start within which a wrist still rests, and the table holds the elbow out
# Frames taken from each trial, so that a slow one counts no more than a quick one, and the two reaches as one task.
FRAMES = {"drink": 40, "comb": 40, "forward": 20, "across": 20}
RECORDED = (1, 99)  # percentiles of the reaches, between which the fit is trusted
MEAN_DEVIATION = np.sqrt(2 / np.pi)  # of a normal distribution, in standard deviations
SPREAD_STEPS = 20


def postures_of(trial: ArmTrial) -> tuple[Array, Array, Array]:
    """Return (N, 3) reaches, (N,) swivels and (N, 3) wrist angles from a trial."""
    away = np.flatnonzero(length(trial.wrist - trial.wrist[0]) > OFF_THE_TABLE)
    frames = away[np.linspace(0, len(away) - 1, FRAMES[trial.task]).astype(int)]
    upper, forearm = (trial.elbow - trial.shoulder)[frames], (trial.wrist - trial.elbow)[frames]
    along = unit(upper + forearm)
    down, out = hanging(along)
    bulge = unit(upper - along * dot(upper, along)[:, None])
    plane = np.stack([along, bulge, np.cross(bulge, along)], axis=1)
    angles = wrist_angles("right", plane, dot(unit(forearm), along), trial.rotation[frames], np.zeros(1))
    reach = (upper + forearm) / np.median(length(upper) + length(forearm))
    return reach, np.arctan2(dot(upper, out), dot(upper, down)), np.concatenate(angles).T


def fit_prior(trials: Sequence[ArmTrial]) -> PosturePrior:
    """Return the prior of some trials: least squares for the means, and a log-linear model of the swivel's spread."""
    reach, swivel, angles = map(np.concatenate, zip(*map(postures_of, trials)))
    terms = np.c_[np.ones(len(reach)), reach]
    solve = np.linalg.pinv(terms)
    misses = np.abs(swivel - terms @ solve @ swivel) / MEAN_DEVIATION
    log_spread = np.r_[np.log(misses.mean()), 0, 0, 0]
    for _ in range(SPREAD_STEPS):  # Fisher scoring
        log_spread += solve @ (misses / np.exp(terms @ log_spread) - 1)
    box = np.percentile(reach, RECORDED, axis=0)
    return PosturePrior(solve @ swivel, log_spread, box, angles.mean(axis=0), angles.std(axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="a copy of github.com/MiaH-kin/UE_ADLdatabase")
    parser.add_argument("-o", "--output", type=Path, default=FILE, metavar="FILE")
    options = parser.parse_args()
    try:
        trials = read_ue_adl(options.folder, FITTED_PEOPLE)
    except HandfulError as error:
        parser.error(str(error))
    fit_prior(trials).save(options.output)
    print(f"Fitted {len(trials)} trials, and wrote {options.output}")


if __name__ == "__main__":
    main()
