"""Animating one case, judging it, and drawing its strip."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import bpy
import numpy as np
from judges.shots.contacts import Contacts
from judges.shots.footage import MOVING, Fault
from judges.shots.physics import physical_faults
from judges.shots.stance import read_stance, stance_faults

from handful.addon.preview.camera import aim_from
from handful.engine.arrays import UP, length, transform, unit
from handful.engine.scene.joints.hierarchy import descendants
from handful.engine.scene.obstacles import box_around

from ..jointed.objects import add_assembly, select
from ..jointed.procedural import unlabelled
from ..props import FPS
from ..series import Trial, contacts_among, run_case, stand_on_floor
from ..shots.cast import summon
from ..shots.strip import TILE, dress
from ..shots.takes import FIRST_FRAME, furnish
from .cases import CONTROLS, KINDS, Case, front_of, role_of

OFF_ITS_JOINT = 0.001  # metres
STILL = 1e-5  # metres that a piece which is not worked may move
TAKEN_OUT = 0.03  # metres over the drawer's rim
# Faults that are none here: a part touches its base and hangs from it, and a grip pivots on its handle.
EXCUSED = ("prop in table", "prop in prop", "no hand on prop", "slip")


def set_up(case: Case) -> None:
    """Make a new scene in which no joint is stated, with only the part selected."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = FPS, FIRST_FRAME, FIRST_FRAME
    furnish(case.furniture | case.things)
    if case.actor:
        summon(case.actor, case.place, case.heading, False)
        stand_on_floor(case.actor.name)
    select(add_assembly(unlabelled(case.subject))[case.part])


def run_trial(case: Case, sheets: Path | None = None) -> Trial:
    """Animate a case with one call, and judge it. Its strip goes into the folder, if one is given."""
    set_up(case)
    kind = "procedural" if case.title in KINDS else "files"
    return run_case(case, kind, bool(case.actor), _judged, _aim, sheets and sheets / f"{case.title}_{case.seed}.png")


def _judged(case: Case, trial: Trial) -> Trial:
    scene, actor = bpy.context.scene, case.actor
    names = [*(piece.name for piece in case.subject.pieces if len(piece.faces)), *case.things]
    cast = {actor.name: (actor.anatomy, case.heading)} if actor else {}
    contacts = contacts_among(list(case.furniture.values()), {name: {} for name in names}, cast)
    faults = [fault for fault in physical_faults(contacts) if not _is_excused(case, fault)]
    if actor:
        faults += stance_faults(read_stance(scene, actor.name, actor.anatomy), contacts.footage)
    part, joint = contacts.footage.props[case.part], case.joint
    values = joint.value_of(part.poses)
    astray = length(part.box - transform(joint.motion(values), part.box[0])).max(axis=1)
    if astray.max() > OFF_ITS_JOINT:
        faults.append(Fault("off its joint", f"{1000 * astray.max():.1f} mm", int(astray.argmax())))
    return trial.judged([*faults, *_misses(case, contacts, values)], {"off its joint, mm": 1000 * astray.max()})


def _is_excused(case: Case, fault: Fault) -> bool:
    is_loose = any(fault.detail.startswith(name) for name in case.things)
    return fault.kind in EXCUSED and not is_loose


def _misses(case: Case, contacts: Contacts, values: np.ndarray) -> Iterator[Fault]:
    props, last = contacts.footage.props, len(values) - 1
    family = [piece.name for piece in descendants(case.subject.pieces, case.part) if piece.name in props]
    if role_of(next(piece for piece in case.subject.pieces if piece.name == case.part)) in CONTROLS:
        values = np.abs(values)
    frame = int(np.abs(values).argmax())
    for (low, high), moment in ((case.furthest, frame), (case.last, last)):
        if not low <= values[moment] <= high:
            yield Fault("goal", f"the joint is at {values[moment]:.3f}, not {low:.3f} to {high:.3f}", moment)
    touched = np.any([contacts.held(name) for name in family], axis=0)
    if (alone := (props[case.part].steps > MOVING) & ~touched & ~np.roll(touched, 1)).any():
        yield Fault("no hand on part", f"{alone.sum()} frames", int(alone.argmax()))
    for name in props.keys() - {*family, *case.things}:
        if props[name].steps.max() > STILL:
            yield Fault("moves", name, int(props[name].steps.argmax()))
    for name in case.things:
        low, high = box_around(props[name].box[-1])
        if case.errand == "take" and not (contacts.held(name)[-1] and length(props[name].poses[-1, :3, 3]) > TAKEN_OUT):
            yield Fault("goal", f"{name} is not taken out", last)
        least, most = box_around(props[case.subject.pieces[0].name].box[-1])
        if case.errand == "put" and not ((low > least).all() and (high < most).all()):
            yield Fault("goal", f"{name} is not put in", last)


def _aim(scene: bpy.types.Scene, case: Case) -> None:
    """Look from the front and the side, at the part's whole way and at any character."""
    family = descendants(case.subject.pieces, case.part)
    dress(scene, [*(piece.name for piece in family), *case.things])
    (middle, front), joint = front_of(case), case.joint
    corners = np.concatenate([piece.vertices[:: len(piece.vertices) // 50 + 1] for piece in family])
    points = transform(joint.motion(np.array([0, *case.furthest])), corners).reshape(-1, 3)
    points = np.r_[points, [middle + 0.4 * front, middle + 0.15 * UP]]
    if case.actor:
        points = np.r_[points, [(*place, z) for place in (case.place, middle[:2]) for z in (0, case.actor.height)]]
    aside = np.cross(UP, front) * (-np.sign((joint.pivot - middle) @ np.cross(UP, front)) or 1)
    aim_from(scene, unit(aside + (0.25 if case.actor else 0.7) * front + 0.45 * UP), points, TILE)
