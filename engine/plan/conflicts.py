"""Fitting a plan to the prop and the request, and refusing it where they contradict the prompt."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Array, length
from ..errors import HandfulError
from ..grasp.search import Grasp
from ..hand.skeleton import Side
from ..language.plan import Plan
from ..request import Request
from ..scene.mesh import Mesh, Subject
from ..scene.obstacles import box_around
from ..scene.parts import at_lid_height
from ..scene.prop import Prop
from .activities import Activity
from .directions import checked, moves_the_hold
from .staging import subjects_of
from .workspace import Workspace

ON_PART = 0.02  # metres: a contact this near to a part counts as on it
ON_PART_SHARE = 1 / 3  # of its contacts, with which a grasp is on a part
LID_WIDTH = 1.5  # the most, in widths of the prop
LID_GAP = 0.05  # of the prop's height: a modeller's slack under a lid


def playable(plan: Plan, request: Request, subject: Subject) -> Plan:
    """Return the plan with numbered steps, one name for each prop, the holding hand named, and no second release."""
    steps = [replace(step, hand=step.holder, number=number) for number, step in enumerate(plan.steps)]
    steps = [checked(step, request.path is not None) for step in steps]
    if request.grasp and moves_the_hold(steps[0]):
        raise HandfulError("The posed grasp says where the hand holds, so leave out the offset or pose it there.")
    subjects = subjects_of(subject, request)
    for number, step in enumerate(steps):  # a prop has one name, whichever of its pieces the prompt called it by
        whole = subjects[step.prop] if step.prop else subject
        steps[number] = replace(step, prop=None if whole is subject else whole.name)
    kinds = {subjects[name].name: kind for name, kind in plan.kinds.items() if subjects[name] is not subject}
    if plan.one_handed and steps[0].hand is None and request.hand in ("auto", "both"):
        sides = [hand.side for hand in request.grasp] + [s.side for s in request.starts if s.holding == "this prop"]
        steps[0] = replace(steps[0], hand=sides[0] if sides else "right")
    last: dict[str | None, str] = {}
    kept = []
    for step in steps:
        if not (step.action == "let_go" and last.get(step.prop) in ("put_down", "let_go")):
            kept.append(step)
        last[step.prop] = step.action
    wholes = {name: subjects[name] if name else subject for name in plan.weights}
    weights = {None if wholes[name] is subject else wholes[name].name: each for name, each in plan.weights.items()}
    return replace(plan, steps=tuple(kept), kinds=kinds, weights=weights)


def _is_lid(mesh: Mesh, body: Array) -> bool:
    """Return whether a mesh covers the middle of the top of a (2, 3) box, and is not much larger."""
    low, high = box_around(mesh.vertices)
    size, middle = body[1] - body[0], body.mean(axis=0)
    bottom, top = (np.array([low[2], high[2]]) - body[0, 2]) / size[2]
    covers = (low < middle)[:2].all() and (middle < high)[:2].all() and (high - low < LID_WIDTH * size)[:2].all()
    return bool(covers and at_lid_height(bottom, top, 1) and bottom < 1 + LID_GAP)


def _check_lid(prop: Prop, request: Request, workspace: Workspace) -> None:
    """Raise if the prop has a separate lid that cannot be twisted off. Opening is mimed only on a prop without one."""
    if workspace.parts.loose_joint:
        return
    box = prop.box
    for piece in prop.links:
        if _is_lid(piece, box):
            raise HandfulError(f"'{piece.name}' is a lid, and Handful opens things only by twisting off a round cap.")
    for mesh in request.stage.objects:
        if mesh not in prop.links and len(mesh.vertices) and _is_lid(mesh, box):
            raise HandfulError(f"'{mesh.name}' lies on '{prop.name}' as its lid, so select both to open it.")


def _check_part(part: str, workspace: Workspace, given: dict[Side, Grasp]) -> None:
    """Raise if a given grasp, or the faces that are marked to be held, are not on the part that the prompt names."""
    prop = workspace.prop
    marked = prop.marked("hold_here")
    if given:
        held, by = np.concatenate([grasp.contacts.points for grasp in given.values()]), "The posed grasp is"
    elif marked is not None:
        held, by = prop.points[marked][::10], "The faces that are marked to be held are"
    else:
        return
    region = workspace.parts.region_of(part)
    if region is None or not region.any():
        return
    if np.quantile(length(held[:, None] - prop.points[region]).min(axis=1), ON_PART_SHARE * bool(given)) > ON_PART:
        raise HandfulError(f"{by} not on the {part}, so leave one of the two out.")


def check_obeyed(activity: Activity, request: Request, workspace: Workspace, given: dict[Side, Grasp]) -> None:
    """Raise HandfulError if the scene would make the clip differ from the prompt."""
    first, hands = activity.steps[0], "both" if len(given) == 2 else next(iter(given), None)
    if given and first.hand not in (None, hands):
        posed = "both hands" if hands == "both" else f"the {hands} hand"
        raise HandfulError(f"The prompt asks for another hand than the given grasp, which has {posed}.")
    if first.part:
        _check_part(first.part, workspace, given)
    if not request.path and any(step.action == "open" for step in activity.steps):
        _check_lid(activity.prop, request, workspace)
