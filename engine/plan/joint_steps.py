"""The step that moves one part on its joint: how far it goes, given its words and what stands in its way."""

from __future__ import annotations

from dataclasses import fields, replace

import numpy as np

from ..arrays import transform
from ..errors import HandfulError
from ..language.plan import Step
from ..scene.mechanism import Mechanism
from ..scene.mesh import Mesh, Subject
from ..scene.obstacles import Obstacles
from ..scene.sweep import first_meeting
from .inventory import Inventory
from .joint_actions import JointStep
from .joint_values import goal_of

SWEEP_STEPS = 24  # at which a part's way is tried
WORTH_OPENING = 0.35  # the share of its usual way that a part must have free, to be opened as far as it will go


def with_joint_step(steps: list[Step], step: Step, things: Inventory, whole: Subject, part: Mesh) -> list[Step]:
    """Return the steps so far with one more, which works a part. Raises HandfulError if it cannot be done."""
    _check_words(step, part)
    mechanism, value = things.mechanism(whole, part), things.values.get(part, 0.0)
    if step.action in ("push", "pull") and part not in things.values and mechanism.is_panel:
        mechanism = things.mechanisms[part] = replace(mechanism, side=1 if step.action == "pull" else -1)
    goal, enough = goal_of(step, mechanism, value, things.scale)
    if goal != mechanism.joint.shut or part not in things.values:  # or else it came from there
        goal, enough = _short_of_things(things, whole, part, value, goal, enough)
    if steps and _is_preamble(steps[-1], mechanism):
        *steps, last = steps
        step = replace(
            step, hand=step.hand or last.hand, grip=step.grip or last.grip, fingers=step.fingers or last.fingers
        )
        step = replace(
            step, quarter=step.quarter or last.quarter, offset=step.offset if any(step.offset) else last.offset
        )
        if all(each.prop != last.prop for each in steps):
            things.apart[whole] = [piece for piece in things.apart.get(whole, []) if piece.name != last.prop]
    if step.degrees or step.metres or step.share:  # an amount counts from where the part was meant to be left
        steps = [_exact(each) if each.prop == part.name else each for each in steps]
    given = {each.name: getattr(step, each.name) for each in fields(Step)}
    given |= {"action": "open_up" if step.action == "open" else step.action, "prop": things.set_apart(whole, part)}
    things.values.pop(part, None)
    things.values[part] = goal
    steadied = things.tree(whole).is_portable and mechanism.is_panel
    worked = JointStep(
        **given, start=value, goal=goal, enough=enough, mechanism=mechanism, scale=things.scale, steadied=steadied
    )
    return [*steps, worked]


def exact_where_carried(steps: list[Step], things: Inventory) -> list[Step]:
    """Return the steps with no leeway for a part whose base is moved too, since its pose does not tell its value."""
    moved = {piece.name for pieces in things.apart.values() for piece in pieces} | things.carried

    def is_carried(step: JointStep) -> bool:
        return any(piece.name in moved for piece in step.mechanism.base if piece.name == step.mechanism.links[0].parent)

    return [_exact(step) if isinstance(step, JointStep) and is_carried(step) else step for step in steps]


def _check_words(step: Step, part: Mesh) -> None:
    name = f"'{part.name}'"
    if part.motion is not None:
        raise HandfulError(f"{name} is already animated in these frames, so start the clip after its keys.")
    if step.hand == "both":
        raise HandfulError(f"{name} is worked with one hand, so name the left or the right, or neither.")
    if (step.count or 1) > 1 and (step.action != "turn" or step.degrees):
        raise HandfulError(f"{name} cannot {step.action} {step.count} times over, so write out each move.")
    if step.target:
        raise HandfulError(f"{name} moves only on its joint, so leave '{step.target}' out.")


def _short_of_things(
    things: Inventory, whole: Subject, part: Mesh, start: float, goal: float, enough: float
) -> tuple[float, float]:
    """Return the goal, and what is enough, short of anything in the part's way. Raise if that will not do."""
    tree, mechanism = things.tree(whole), things.mechanisms[part]
    meshes = [mesh for mesh in things.outside(whole) if not mechanism.carries(mesh, things.scale)]
    for other in (other for other in tree.moving if other not in tree.lineage(part) and other not in tree.family(part)):
        assert other.joint
        pose = other.joint.motion(np.array([things.values.get(other, 0.0)]))[0]
        meshes += [replace(each, vertices=transform(pose, each.vertices)) for each in tree.family(other, tree.moving)]
    meshes = [mesh for mesh in meshes if mesh.name not in things.carried and mesh.motion is None]
    values = np.linspace(start, goal, SWEEP_STEPS + 1) / (things.scale if mechanism.joint.kind == "slide" else 1)
    obstacles = Obstacles.of(meshes, scale=things.scale)
    if (meeting := first_meeting(mechanism.surface, mechanism.joint.motion(values), obstacles, tree.named)) is None:
        return goal, enough
    free = max(meeting[0] - 1, 0) / SWEEP_STEPS
    if goal == enough or free < WORTH_OPENING:
        raise HandfulError(f"'{meeting[1]}' is in the way of '{part.name}', so move it first, or ask for less.")
    return start + free * (goal - start), start + free * (enough - start)


def _is_preamble(step: Step, mechanism: Mechanism) -> bool:
    """Return whether working a part begins with what the step before asks for: taking its handle, or turning that."""
    if step.action == "grab":
        return not step.seconds and any(link.name == step.prop for link in mechanism.links)
    is_plain = step.action == "turn" and not (step.degrees or step.share or step.direction or step.count)
    return is_plain and any(mechanism.links[link].name == step.prop for link in mechanism.lever)


def _exact(step: Step) -> Step:
    return replace(step, enough=step.goal) if isinstance(step, JointStep) else step
