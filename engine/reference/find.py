"""Reference grasps: the whole pipeline."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..arrays import UP
from ..errors import HandfulError
from ..grasp.depth import depth_in_prop
from ..grasp.search import DEEPEST, Grasp
from ..grasp.specs import FIST
from ..grasp.stability import NO_CONTACTS, squeeze
from ..hand.choice import hand_bodies
from ..hand.joints import linkage_of
from ..hand.probes import Body
from ..hand.skeleton import Side
from ..language.read import describe
from ..motion.scripted.hand_choice import BULKY, ONE_HAND_BULK
from ..plan.workspace import Workspace, build_workspace
from ..request import HandChoice, Progress, Request
from ..runtime.offload import runs_networks
from ..scene.mesh import Subject
from ..scene.scale import fitting_scale
from ..scene.stage import Stage
from ..shot.validate import validate_request, validate_subject
from .gathering import gather
from .grasp_set import GraspSet, PosedHand, ReferenceGrasp
from .likeness import Candidate, Likeness
from .naming import approach, part_held
from .purpose import read_purpose
from .request import GraspRequest
from .seeking import Seeker
from .ways import Way, Ways

PAIR_LENGTH = 0.12  # a prop that is shorter than this is never given a second hand unasked
SECOND_HAND = 3.0  # the price of two hands on a bulky prop that one might manage
MOST_RESORTS = 3  # that are tried to make up the count


@runs_networks
def find_grasps(subject: Subject, request: GraspRequest, progress: Progress | None = None) -> GraspSet:
    """Distinct grasps that bear the prop's weight, the best first. The same subject and request give the same."""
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
    seeker = Seeker(workspace.prop, bodies, Likeness(workspace.prop, bodies), np.random.default_rng(request.seed))
    ways, hand = Ways(workspace, seeker, step, roaming=stage.performer is None), step.hand or request.hand

    found: list[Candidate] = []
    for number, resort in enumerate(_resorts(ways, hand)):
        found = gather(
            seeker, resort, count, found, lambda so_far: report(0.2 + 0.7 * so_far / count, "Finding grasps")
        )
        if len(found) == count or (found and number == MOST_RESORTS - 1):
            break
    if not found:
        raise HandfulError(_why_none(subject.name, ways, hand))
    grasps = tuple(map(partial(_finished, workspace, bodies, step.part), found))
    notes = tuple(_notes(subject.name, ways, request, fit, grasps))
    return GraspSet(grasps, subject.name, request.prompt, int(request.seed), describe(plan)[0], notes)


def _resorts(ways: Ways, hand: HandChoice) -> Iterator[list[Way]]:
    """The ways to try, and then those to fall back on."""
    workspace, spec = ways.workspace, ways.spec
    side: Side = "left" if hand == "left" else "right"
    on_table, plain = workspace.table_height is not None, not (workspace.parts.handle or ways.step.part)
    needs_room = on_table and (spec.pair or (spec.settles and workspace.lies_flat))
    for lifted in (True,) if needs_room else (False, True) if on_table else (False,):
        if hand != "auto":
            yield ways.two_hands(lifted) if hand == "both" else ways.one_hand(side, lifted)
        elif spec.pair or (plain and workspace.prop.bulk > ONE_HAND_BULK):
            yield ways.two_hands(lifted)
            if not spec.pair:
                yield ways.one_hand(side, lifted)
        elif plain and workspace.prop.mass > BULKY and not spec.purposeful:
            yield [*ways.one_hand(side, lifted), *(way.dearer(SECOND_HAND) for way in ways.two_hands(lifted))]
        else:
            yield ways.one_hand(side, lifted)
            if not spec.settles and workspace.prop.extents.max() > PAIR_LENGTH:
                yield ways.two_hands(lifted)


def _why_none(name: str, ways: Ways, hand: HandChoice) -> str:
    if hand in ("left", "right") and ways.workspace.prop.extents.max() > PAIR_LENGTH and not ways.step.part:
        return f"No grip of one hand can carry '{name}', so ask for both hands."
    if ways.step.part or ways.workspace.prop.marked("hold_here") is not None:
        return f"No grasp can carry '{name}' by the {ways.step.part or 'marked faces'}, so choose another place."
    return f"No grasp {'of two hands ' * (hand == 'both')}fits '{name}' and can carry it."


def posed(workspace: Workspace, body: Body, grasp: Grasp) -> PosedHand:
    """A grasp of the working space, in the user's."""
    pose, wrist = linkage_of(body.model).to_pose(grasp.posture)[0], workspace.to_user(grasp.posture.position[0])
    return PosedHand(body.model.scaled(workspace.scale), pose, wrist, grasp.grip.name)


def _finished(workspace: Workspace, bodies: dict[Side, Body], part: str | None, candidate: Candidate) -> ReferenceGrasp:
    prop, grasps = workspace.prop, list(candidate.hands.values())
    hands = [(bodies[side], grasp) for side, grasp in candidate.hands.items()]
    skins = [(body, linkage_of(body.model).transforms(grasp.posture)) for body, grasp in hands]
    figures = {
        "depth_mm": 1e3 * max(0.0, *(depth_in_prop(prop, *skin) for skin in skins)),
        "squeeze_newtons": squeeze(prop, sum((grasp.contacts for grasp in grasps), NO_CONTACTS), -UP[None])[0],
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


def _notes(
    name: str, ways: Ways, request: GraspRequest, fit: float, grasps: tuple[ReferenceGrasp, ...]
) -> Iterator[str]:
    workspace = ways.workspace
    pinned = workspace.lies_flat and workspace.parts.handle and workspace.table_height is not None
    if fit != 1:
        yield f"'{name}' is too {'large' if fit > 1 else 'small'} for real hands, so they are scaled by {fit:g}."
    if len(grasps) < request.count:
        yield f"Only {len(grasps)} of the {request.count} grasps could be found: others were poor, or too like these."
    if "both" not in (request.hand, ways.step.hand) and not ways.spec.pair and len(grasps[0].hands) == 2:
        yield f"'{name}' is too large to hold well in one hand, so it is held in two."
    if any(grasp.lifted for grasp in grasps):
        yield f"Grasps marked 'once lifted' need room where the table is, so they fit only with '{name}' in the air."
    elif pinned and not request.prompt and not any(grasp.grip in FIST for grasp in grasps):
        yield f"'{name}' lies on the table, so for grips that close round it, give a purpose or say it is in mid-air."
