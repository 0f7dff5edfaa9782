"""Reference grasps: the whole pipeline, from a prop and a purpose to a ranked set of distinct grasps."""

from __future__ import annotations

import numpy as np

from .errors import HandfulError
from .hand.choice import hand_bodies
from .language.read import describe
from .plan.workspace import build_workspace
from .reference.diverse_search import DiverseSearch
from .reference.grasp_set import GraspSet
from .reference.purpose import read_purpose
from .reference.request import GraspRequest
from .reference.results import failure_message, reference_grasp, user_notes
from .reference.selection import select_grasps
from .reference.similarity import GraspSimilarity
from .reference.strategies import Strategies
from .request import Progress, Request
from .runtime.offload import runs_networks
from .scene.mesh import Subject
from .scene.scale import fitting_scale
from .scene.stage import Stage
from .shot.validate import validate_request, validate_subject


@runs_networks
def find_grasps(subject: Subject, request: GraspRequest, progress: Progress | None = None) -> GraspSet:
    """Return distinct grasps that bear the prop's weight, the best first. The same inputs give the same grasps."""
    report, count, stage = progress or (lambda share, words: None), request.count, request.stage or Stage()
    shot = Request(request.prompt, request.seed, hand=request.hand, hand_size=request.hand_size, stage=stage)
    validate_request(shot)
    validate_subject(subject)
    plan = read_purpose(request.prompt, subject.name, [mesh.name for mesh in stage.objects])
    [step] = plan.steps

    report(0.05, "Measuring the prop")
    fit = fitting_scale(subject.whole.vertices, plan.kind, step.action == "grab")
    bodies = hand_bodies(request.mano)
    workspace = build_workspace(subject, shot, plan, fit * request.hand_size, bodies)

    prop, hand = workspace.prop, step.hand or request.hand
    searcher = DiverseSearch(prop, bodies, GraspSimilarity(prop, bodies), np.random.default_rng(request.seed))
    strategies = Strategies(workspace, searcher, step, roaming=stage.performer is None)
    found = select_grasps(
        searcher, strategies.tiers(hand), count, lambda so_far: report(0.2 + 0.7 * so_far / count, "Finding grasps")
    )
    if not found:
        raise HandfulError(failure_message(subject.name, strategies, hand))

    grasps = tuple(reference_grasp(workspace, bodies, step.part, candidate) for candidate in found)
    notes = tuple(user_notes(subject.name, strategies, request, fit, grasps))
    return GraspSet(grasps, subject.name, request.prompt, int(request.seed), describe(plan)[0], notes)
