"""Turning the grasps that were found into what the user gets: hands in their space, with names, figures and notes."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..arrays import UP
from ..grasp.depth import depth_in_prop
from ..grasp.search import DEEPEST, Grasp
from ..grasp.specs import FIST
from ..grasp.stability import NO_CONTACTS, grip_force
from ..hand.joints import linkage_of
from ..hand.probes import HandBody
from ..hand.skeleton import Side
from ..plan.workspace import Workspace
from ..request import HandChoice
from .grasp_set import PosedHand, ReferenceGrasp
from .labels import approach, part_held
from .request import GraspRequest
from .similarity import GraspCandidate
from .strategies import PAIR_LENGTH, Strategies


def failure_message(name: str, strategies: Strategies, hand: HandChoice) -> str:
    """Return a sentence that says why no grasp was found, and what to try."""
    if hand in ("left", "right") and strategies.workspace.prop.extents.max() > PAIR_LENGTH and not strategies.step.part:
        return f"No grip of one hand can carry '{name}', so ask for both hands."
    if strategies.step.part or strategies.workspace.prop.marked("hold_here") is not None:
        return f"No grasp can carry '{name}' by the {strategies.step.part or 'marked faces'}, so choose another place."
    return f"No grasp {'of two hands ' * (hand == 'both')}fits '{name}' and can carry it."


def posed(workspace: Workspace, body: HandBody, grasp: Grasp) -> PosedHand:
    """Return a grasp of the working space as a hand in the user's space."""
    pose, wrist = linkage_of(body.model).to_pose(grasp.posture)[0], workspace.to_user(grasp.posture.position[0])
    return PosedHand(body.model.scaled(workspace.scale), pose, wrist, grasp.grip.name)


def reference_grasp(
    workspace: Workspace, bodies: dict[Side, HandBody], part: str | None, candidate: GraspCandidate
) -> ReferenceGrasp:
    """Return a candidate with its hands in the user's space, its labels and its figures."""
    prop, grasps = workspace.prop, list(candidate.hands.values())
    hands = [(bodies[side], grasp) for side, grasp in candidate.hands.items()]
    skins = [(body, linkage_of(body.model).transforms(grasp.posture)) for body, grasp in hands]
    figures = {
        "depth_mm": 1e3 * max(0.0, *(depth_in_prop(prop, *skin) for skin in skins)),
        "squeeze_newtons": grip_force(prop, sum((grasp.contacts for grasp in grasps), NO_CONTACTS), -UP[None])[0],
    }
    table = workspace.around(np.eye(4))
    lifted = candidate.lifted and any(
        (table(body.skin.centres(transforms))[0] < body.skin.radii - DEEPEST).any() for body, transforms in skins
    )
    return ReferenceGrasp(
        tuple(posed(workspace, *hand) for hand in hands),
        part or part_held(prop, workspace.parts, grasps),
        approach(grasps),
        lifted,
        round(float(candidate.cost), 2),
        {name: round(float(value), 2) for name, value in figures.items()},
    )


def user_notes(
    name: str, strategies: Strategies, request: GraspRequest, fit: float, grasps: tuple[ReferenceGrasp, ...]
) -> Iterator[str]:
    """Yield sentences about whatever the user may not expect. `fit` is the scale that the hands were given."""
    workspace = strategies.workspace
    pinned = workspace.lies_flat and workspace.parts.handle and workspace.table_height is not None
    if fit != 1:
        yield f"'{name}' is too {'large' if fit > 1 else 'small'} for real hands, so they are scaled by {fit:g}."
    if len(grasps) < request.count:
        yield f"Only {len(grasps)} of the {request.count} grasps could be found: others were poor, or too like these."
    if "both" not in (request.hand, strategies.step.hand) and not strategies.spec.pair and len(grasps[0].hands) == 2:
        yield f"'{name}' is too large to hold well in one hand, so it is held in two."
    if any(grasp.lifted for grasp in grasps):
        yield f"Grasps marked 'once lifted' need room where the table is, so they fit only with '{name}' in the air."
    elif pinned and not request.prompt and not any(grasp.grip in FIST for grasp in grasps):
        yield f"'{name}' lies on the table, so for grips that close round it, give a purpose or say it is in mid-air."
