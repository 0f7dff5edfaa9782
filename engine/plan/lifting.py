"""What a prop's weight asks of the hands: one, both, or more than anyone has."""

from __future__ import annotations

from dataclasses import replace

from ..errors import HandfulError
from ..hand.skeleton import SIDES
from ..language.plan import Plan, Weight
from ..request import Request
from ..scene.mesh import Mesh, Subject
from ..scene.scene import Scene
from .actions import ACTIONS
from .handling import MOVED
from .staging import subjects_of

# Kilograms, for a prop that is gripped by its body and for one with a handle.
TWO_HANDS_FROM = (4.0, 12.0)  # over which a person would rather use both hands
MOST_FOR_ONE = (10.0, 25.0)  # that a strong adult takes off a table with one hand
MOST_FOR_TWO = 50.0
ROOM_FOR_TWO = 0.11  # metres: the least length of a prop that two hands can share
UNLOADED = ("grab", "let_go")  # actions that do not bear the prop
SHAREABLE = (*UNLOADED, "lift", "hold", "put_down", "pass", "inspect", "pour", "shake", *MOVED)  # with both hands on it


def _bears(action: str) -> bool:
    return action not in UNLOADED and ACTIONS[action].family not in ("joint", "touch")


def weighed(subject: Subject, request: Request, plan: Plan) -> tuple[Subject, Request]:
    """Return the subject and the request with the prompt's weights on their meshes, in place of the meshes' own.

    A prop that is only grabbed, touched or worked on its joint has none, since no hand bears it.
    """
    subjects, masses = subjects_of(subject, request), dict[Mesh, Weight | None]()
    for name in dict.fromkeys(step.prop for step in plan.steps):
        whole = subjects[name] if name else subject
        if not (whole.mass is None or isinstance(whole.mass, str) or whole.mass > 0):
            raise HandfulError(f"The mass of '{whole.name}' must be over 0 kg, not {whole.mass:g}.")
        is_borne = any(_bears(step.action) for step in plan.steps if step.prop == name)
        if name in plan.weights or not is_borne:
            masses |= dict.fromkeys(whole.pieces) | {whole.pieces[0]: plan.weights[name] if is_borne else None}
    changed = {mesh: replace(mesh, mass=mass) for mesh, mass in masses.items() if mass != mesh.mass}
    if not changed:
        return subject, request

    def renewed(meshes: tuple[Mesh, ...]) -> tuple[Mesh, ...]:
        return tuple(changed.get(mesh, mesh) for mesh in meshes)

    subject, *props = (replace(whole, pieces=renewed(whole.pieces)) for whole in (subject, *request.stage.props))
    stage = replace(request.stage, props=tuple(props), objects=renewed(request.stage.objects))
    return subject, replace(request, stage=stage)


def with_hands_for_weight(plan: Plan, scene: Scene, request: Request) -> Plan:
    """Return the plan with both hands on each prop that is too heavy for one, unless the user has chosen a hand.

    Raises HandfulError if the hands that are to lift a prop could not.
    """
    steps = list(plan.steps)
    for name in dict.fromkeys(step.prop for step in steps):
        prop, own = scene.named[name], [step for step in steps if step.prop == name]
        if prop.weight is None:
            continue
        scale = scene.scale_of(own[0].performer or "")
        mass, has_handle = prop.mass(scale), prop.parts(scale).handle is not None
        hands = {step.hand or request.hand for step in own[:1]} | {step.hand for step in own}
        is_posed = name is None and len(request.grasp) == 1
        may_share = (
            not (is_posed or hands.intersection(SIDES))
            and all(step.action in SHAREABLE and not step.together for step in own)
            and prop.shape(scale).extents.max() >= ROOM_FOR_TWO
        )
        if mass > MOST_FOR_TWO:
            raise HandfulError(
                f"'{prop.name}' weighs {mass:g} kg, and nobody lifts more than {MOST_FOR_TWO:g} kg like this, "
                'so give it a lower mass, or say "heavy".'
            )
        if mass > MOST_FOR_ONE[has_handle] and not (may_share or "both" in hands):
            raise HandfulError(
                f"'{prop.name}' weighs {mass:g} kg, and one hand lifts at most {MOST_FOR_ONE[has_handle]:g} kg of such "
                'a thing, so use both hands, give it a lower mass, or say "heavy".'
            )
        if mass > TWO_HANDS_FROM[has_handle] and may_share:
            steps = [replace(step, hand="both") if step is own[0] else step for step in steps]
    return replace(plan, steps=tuple(steps))
