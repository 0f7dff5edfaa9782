"""Animating one case, judging it, and drawing its strip."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import bpy
import numpy as np
import trimesh
from judges.shots.contacts import Contacts
from judges.shots.footage import MOVING, Fault
from judges.shots.physics import physical_faults
from judges.shots.reader import read_footage
from judges.shots.stance import read_stance, stance_faults

from handful.addon.preview.camera import aim_from
from handful.addon.takes import store
from handful.engine.arrays import UP, length, transform, unit
from handful.engine.scene.joints.hierarchy import descendants
from handful.engine.scene.obstacles import box_around

from ..character_measures import surface
from ..jointed.objects import add_assembly, select
from ..jointed.procedural import unlabelled
from ..props import FPS
from ..shots.cast import summon
from ..shots.strip import TILE, dress, save_strip
from ..shots.takes import FIRST_FRAME, furnish
from ..trials import refusal_of
from .cases import CONTROLS, Case, front_of, role_of

SCENERY = "Scenery"
OFF_ITS_JOINT = 0.001  # metres
STILL = 1e-5  # metres that a piece which is not worked may move
TAKEN_OUT = 0.03  # metres over the drawer's rim
# Faults that are none here: a part touches its base and hangs from it, and a grip pivots on its handle.
EXCUSED = ("prop in table", "prop in prop", "no hand on prop", "slip")


@dataclass(frozen=True)
class Trial:
    title: str
    performer: str  # empty for floating hands
    cpu_seconds: float  # from the call to keys or to a refusal
    refusal: str = ""
    length: float = 0.0  # seconds of animation
    astray: float = 0.0  # metres: the furthest that any corner of the part is from where the true joint would have it
    faults: list[Fault] = field(default_factory=list)

    @property
    def passes(self) -> bool:
        return not self.refusal and not self.faults

    @property
    def verdict(self) -> str:
        faults = (f"[{fault.kind}] {fault.detail} (frame {FIRST_FRAME + fault.frame})" for fault in self.faults)
        return f"[refused] {self.refusal}" if self.refusal else "; ".join(faults) or "clean"


def set_up(case: Case) -> None:
    """Make a new scene in which no joint is stated, with only the part selected."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = FPS, FIRST_FRAME, FIRST_FRAME
    furnish(case.furniture | case.things)
    if case.actor:
        summon(case.actor, case.place, case.heading, False)
        bpy.context.view_layer.update()
        armature = scene.objects[case.actor.name]
        armature.location.z -= surface([obj for obj in scene.objects if obj.find_armature() == armature])[0][:, 2].min()
    select(add_assembly(unlabelled(case.subject))[case.part])


def run_trial(case: Case, sheets: Path | None = None) -> Trial:
    """Animate a case with one call, and judge it. Its strip goes into the folder, if one is given."""
    set_up(case)
    scene, refusal, began = bpy.context.scene, "", time.process_time()
    try:
        bpy.ops.handful.animate(prompt=case.prompt, seed=case.seed)
    except RuntimeError as error:
        refusal = refusal_of(error)
    seconds, takes = time.process_time() - began, store.load(scene)
    if case.actor and takes and takes[-1].character is None:
        refusal = "Floating hands did it in place of the character."
    who = case.actor.source if case.actor else ""
    trial = Trial(f"{case.title}, seed {case.seed}, '{case.prompt}'", who, seconds, refusal)
    scene.frame_end = max([FIRST_FRAME, *(take.end for take in takes)])
    if not refusal:
        reported = [Fault("reported", fault, 0) for fault in takes[-1].faults]
        trial = _judged(case, replace(trial, length=(scene.frame_end - FIRST_FRAME) / FPS, faults=reported))
    if sheets:
        _aim(scene, case)
        moments = {FIRST_FRAME + fault.frame: f"FAULT: {fault.kind}" for fault in trial.faults[:3]}
        save_strip(
            moments, [trial.title, trial.verdict], sheets / f"{case.title}_{case.seed}{'_' * bool(who)}{who}.png"
        )
    return trial


def _judged(case: Case, trial: Trial) -> Trial:
    scene, actor = bpy.context.scene, case.actor
    [scenery] = furnish({SCENERY: trimesh.util.concatenate(list(case.furniture.values()))})
    names = [*(piece.name for piece in case.subject.pieces if len(piece.faces)), *case.things]
    cast = {actor.name: (actor.anatomy, case.heading)} if actor else {}
    contacts = Contacts(read_footage(scene, SCENERY, {name: {} for name in names}, cast, floating=not actor))
    bpy.data.objects.remove(scenery)
    faults = [*trial.faults, *(fault for fault in physical_faults(contacts) if not _is_excused(case, fault))]
    if actor:
        faults += stance_faults(read_stance(scene, actor.name, actor.anatomy), contacts.footage)
    part, joint = contacts.footage.props[case.part], case.joint
    values = joint.value_of(part.poses)
    astray = length(part.box - transform(joint.motion(values), part.box[0])).max(axis=1)
    if astray.max() > OFF_ITS_JOINT:
        faults.append(Fault("off its joint", f"{1000 * astray.max():.1f} mm", int(astray.argmax())))
    return replace(trial, faults=[*faults, *_misses(case, contacts, values)], astray=float(astray.max()))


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
