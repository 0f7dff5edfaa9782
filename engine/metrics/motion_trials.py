"""Animate pairs of a mesh and a prompt with each source, and measure every clip."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from ..animate import animate
from ..arrays import Array
from ..clip import Check
from ..errors import HandfulError
from ..formats import Convention
from ..request import Request, SourceChoice
from ..scene.mesh import Subject
from ..scene.stage import Stage
from .motion_diversity import motion_vector
from .motion_pairs import Pair, load_pair
from .motion_scores import MotionScores, score_motion


@dataclass(frozen=True, eq=False)
class MeasuredClip:
    made_by: str  # the clip's own source
    check: Check
    scores: MotionScores
    vector: Array  # for SD and OD
    seconds: float  # to animate, without measuring


@dataclass(frozen=True, eq=False)
class Trial:
    """One take of one pair. It has either a measured clip or a refusal."""

    pair: Pair
    source: SourceChoice  # the one asked for
    seed: int
    clip: MeasuredClip | None = None
    refusal: str | None = None


def run_trials(
    pairs: Sequence[Pair],
    sources: Sequence[SourceChoice],
    takes: int = 2,
    models: str | Path | None = None,
    convention: Convention | None = None,
) -> Iterator[Trial]:
    """Yield a trial for each pair, source and seed from 0 to `takes` - 1, as soon as it is done."""
    if models is not None and not Path(models).is_dir():
        raise HandfulError(f"There is no folder of models at {models}.")
    warm_ups = sources
    for pair in pairs:
        trials = [Trial(pair, source, seed) for source, seed in product(sources, range(takes))]
        try:
            selection = load_pair(pair, convention or Convention())
        except HandfulError as error:
            yield from (replace(trial, refusal=str(error)) for trial in trials)
            continue
        request = Request(pair.prompt, stage=Stage(objects=selection.others), models=models)
        _warm_up(selection.subject, request, warm_ups)
        warm_ups = sources[:1]
        yield from (_run(trial, selection.subject, request) for trial in trials)


def _warm_up(subject: Subject, request: Request, sources: Sequence[SourceChoice]) -> None:
    """Load the models and prepare the prop off the clock, or the source that comes first would pay for all."""
    for source in sources:
        with suppress(HandfulError):
            animate(subject, replace(request, source=source))


def _run(trial: Trial, subject: Subject, request: Request) -> Trial:
    try:
        start = time.perf_counter()
        clip = animate(subject, replace(request, seed=trial.seed, source=trial.source))
        seconds = time.perf_counter() - start
        if [part.name for part in clip.parts if not part.piece_of] != [subject.name]:
            raise HandfulError(f"The prompt handles other props than '{subject.name}', and the metrics are for one.")
        scores, vector = score_motion(clip, subject), motion_vector(clip, subject)
    except HandfulError as error:
        return replace(trial, refusal=str(error))
    return replace(trial, clip=MeasuredClip(clip.source, clip.check, scores, vector, seconds))
