"""See whether a classifier can tell Handful's seated drinks and reaches from recorded people's.

    python benchmarks/likeness.py UE_ADL_FOLDER CHARACTER_FOLDER [--trials 10] [--fitted]

Each trial of people 13 to 16 of github.com/MiaH-kin/UE_ADLdatabase gets a twin: a seated character whose arm starts as
theirs did, with a cup where theirs stood or a small block where they touched the table. People point at their target,
and Handful, which cannot, grabs the block. The paths of the wrist and the elbow are brought to one rate, smoothing and
arm length. Classifiers are trained on three people and their twins, and tested on the fourth, whose characters they
have not seen either. 50% is chance, and the better classifier's figure counts. A refused twin leaves out its trial too.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path

import bpy
import numpy as np
from harness.command import workbench
from harness.props import FPS
from harness.seated import MIRROR, PROMPTS, arm_length, set_up
from harness.shots.cast import Actor, import_cast
from harness.trials import refusal_of
from judges.likeness import NAMES, features, logistic, nearest_neighbours, told_apart
from judges.shots.arms import read_acting

from handful.addon.takes import store
from handful.engine.arrays import Array
from handful.engine.errors import HandfulError
from handful.engine.training.readers.ue_adl import FITTED_PEOPLE, HELD_OUT_PEOPLE, RATE, ArmTrial, read_ue_adl

KINDS = {"drink": "drinks", "forward": "reaches", "across": "reaches"}
TRIALS = 10  # of each task by each person
TELLING = 12  # features that are listed


def twin_of(trial: ArmTrial, actor: Actor, seed: int) -> Array:
    """Return the features of a character's take of a trial. Blender raises RuntimeError for a refusal."""
    prop, scene = set_up(trial, actor), bpy.context.scene
    bpy.ops.handful.animate(prompt=PROMPTS[prop], seed=seed)
    scene.frame_end = store.load(scene)[-1].end
    arm = read_acting(scene, actor.name, actor.anatomy, prop).arms["right"]
    return features(MIRROR["right"] * arm.wrist / arm.size, MIRROR["right"] * arm.elbow / arm.size, FPS)


def report(kinds: Array, people: Array, recorded: Array, made: Array, telling: bool) -> Iterator[str]:
    for classifier in (logistic, nearest_neighbours):
        right = {
            kind: told_apart(*(each[kinds == kind] for each in (recorded, made, people)), classifier)
            for kind in np.unique(kinds)
        }
        parts = ", ".join(f"{kind} {marks.mean():.1%} of {len(marks)}" for kind, marks in right.items())
        yield f"{classifier.__name__.replace('_', ' ')}: {np.concatenate([*right.values()]).mean():.1%} ({parts})"
    for kind in np.unique(kinds) if telling else ():
        theirs, ours = recorded[kinds == kind], made[kinds == kind]
        gaps = np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) / np.sqrt((ours.var(axis=0) + theirs.var(axis=0)) / 2)
        yield f"What gives {kind} away: people's mean, Handful's, and the gap in standard deviations"
        for n in np.argsort(-gaps)[:TELLING]:
            yield f"  {NAMES[n]}: {theirs[:, n].mean():.2f}, {ours[:, n].mean():.2f}, {gaps[n]:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recordings", type=Path, help="a copy of the UE_ADL database")
    parser.add_argument("characters", type=Path, help="folder of skinned characters")
    parser.add_argument("--trials", type=int, default=TRIALS, help="of each task by each person (default: 10)")
    parser.add_argument("--fitted", action="store_true", help="use people 1 to 12, and list what gives Handful away")
    options = parser.parse_args()
    if not options.characters.is_dir() or not 1 <= options.trials <= TRIALS:
        parser.error(f"give a folder of characters, and from 1 to {TRIALS} trials")
    people = FITTED_PEOPLE if options.fitted else HELD_OUT_PEOPLE
    try:
        trials = read_ue_adl(options.recordings, people)
    except HandfulError as error:
        parser.error(str(error))
    with workbench() as (folder, say):
        if not (cast := import_cast(options.characters, folder)):
            parser.error(f"{options.characters} has no characters")
        rows = []
        for number, person in enumerate(people):
            actors = cast[number % len(cast) :: len(people)]
            for task, kind in KINDS.items():
                own = [trial for trial in trials if (trial.person, trial.task) == (person, task)]
                for count, n in enumerate(np.linspace(0, len(own) - 1, min(options.trials, len(own))).astype(int)):
                    trial, size = own[n], arm_length(own[n])
                    try:
                        twin = twin_of(trial, actors[count % len(actors)], TRIALS * person + count)
                        rows.append((kind, person, features(trial.wrist / size, trial.elbow / size, RATE), twin))
                    except RuntimeError as error:
                        say(f"person {person}, {task} {n}: [refused] {refusal_of(error)}")
        if rows:
            say(*report(*map(np.array, zip(*rows)), options.fitted))


if __name__ == "__main__":
    main()
