"""The hands of earlier takes that go on in a new clip, and what they hold."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from ...engine.arrays import Array, length
from ...engine.errors import HandfulError
from ...engine.hand.skeleton import SIDES, Side
from ...engine.request import HandStart, Request
from ...engine.scene.mesh import Subject
from ...engine.scene.performer import EASY_REACH, FURTHEST, Performer
from ...engine.scene.scale import fitting_scale
from ...engine.shot.validate import validate_subject
from ..takes.record import Actor, Hold, Take
from ..takes.succession import HandSet, Succession
from .hands import mano_of, read_lowest, read_pose, read_poses, read_scale, usable_rigs
from .mentions import Mentions
from .performer import remembered_performer
from .playback import check_continuable
from .prop import PropObjects
from .survey import Survey, gap
from .units import metres_per_unit, rescaled, to_scene_frame
from .whole import find_whole

# Metres, for a performer of real size.
HAND_LENGTH = 0.2
SAME_HEIGHT = 0.002  # a prop that was put down rests about this near to the table
FURTHEST_REACH = 1.5 * EASY_REACH  # for a prop beyond this, a performer that the user has not placed steps up to it
LEVEL = 0.3  # likewise for one that is this far above or below their table
SAME_PLACE = 0.25  # between two places on the floor that are taken for one person's


@dataclass(eq=False)
class StartReader:
    """Adds hands to a request, one performer at a time. The scene must be at the clip's first frame."""

    survey: Survey
    succession: Succession
    mentions: Mentions
    subject: Subject
    loose: set[bpy.types.Object]
    rigs: dict[str, dict[Side, bpy.types.Object]] = field(default_factory=dict)  # that go on, as HandStart.performer
    held: list[PropObjects] = field(default_factory=list)  # in those hands, and not among the mentions
    notes: list[str] = field(default_factory=list)

    def add(self, request: Request, name: str, character: bpy.types.Object | None) -> Request:
        """Return the request with the hands of one of its performers, where `name` is as in HandStart.performer."""
        scene, stage = self.survey.scene, request.stage
        performer = next(each for each in stage.partners if each.name == name) if name else stage.performer
        hands = self._choose(name, performer, character, self._needed(request, name, performer))
        if hands is None or not (rigs := usable_rigs(scene, hands.actor)):
            return request
        self.rigs[name] = rigs
        for side, rig in rigs.items():
            request = self._with_start(request, HandStart(side, *read_pose(scene, rig), performer=name), rig)
        if name:
            return request
        if request.hand_size not in {1, hands.takes[0].options["hand_size"]}:
            self.notes.append(
                "Hand Size has no effect, since the hands go on from an earlier clip and keep their size."
            )
        rig = list(rigs.values())[-1]
        request = replace(request, scale=read_scale(scene, rig), mano=mano_of(rig, request.mano))
        return self._on_the_same_stage(request, hands)

    @property
    def _box(self) -> Array:
        """(2, 3) round the subject, in metres."""
        return self.survey.box(self.mentions.subject.pieces) * metres_per_unit(self.survey.scene)

    def _needed(self, request: Request, name: str, performer: Performer | None) -> set[Side] | None:
        """Return the hands that a performer cannot do without; None if they have nothing to do."""
        read, own = self.mentions.outline, {name, performer.name if performer else name}
        if read and own.isdisjoint((*read.actors, *read.recipients)):
            return None
        said = {side for each in own for side in (read.actors.get(each, ()) if read else ())}
        return said or {side for side in SIDES if not name and request.hand in (side, "both")}

    def _choose(
        self, name: str, performer: Performer | None, character: bpy.types.Object | None, needed: set[Side] | None
    ) -> HandSet | None:
        """Return the hands that go on: the character's own, or else those that had the props, or else the latest."""
        scene, roots = self.survey.scene, self.mentions.roots
        taken = {rig for rigs in self.rigs.values() for rig in rigs.values()}
        sets = [each for each in self.succession.hand_sets() if taken.isdisjoint(each.actor.rigs)]
        wanted = Actor(character, None, name=performer.name if performer else "")
        is_named = bool(wanted.name)
        sets.sort(key=lambda each: (not each.actor.is_same(wanted), not each.moves(roots), not self._aims_at(each)))
        for hands in sets:
            has_prop = hands.moves(roots) and not name
            is_own = is_named and hands.actor.is_same(wanted)
            is_there = performer is None or _stands_at(hands, performer)
            is_anothers = bool(hands.actor.character or hands.actor.name) and not is_own
            if not (
                is_own
                or (has_prop and not (is_anothers and is_named))
                or (not is_anothers and (is_there or not is_named))
            ):
                continue
            busy = {s: take for s, rig in hands.actor.hands.items() if rig and (take := self.succession.busy_with(rig))}
            lacking = [side for side in busy if needed is not None and (side in needed or len(busy) == len(SIDES))]
            if side := next(iter(lacking), None):
                if is_own:
                    raise HandfulError(
                        f'The {side} hand of "{wanted.name}" is busy with "{busy[side].prompt}" until frame '
                        f"{to_scene_frame(scene, busy[side].end)}, so start the clip there."
                    )
                continue
            if busy and not (is_own or (is_there and self._can_join(hands))):
                continue
            check_continuable(scene, hands, has_prop)
            if is_own or has_prop or self._fits(hands):
                return hands
            self.notes.append(f'The earlier hands are the wrong size for "{self.subject.name}", so it has new ones.')
            return None
        return None

    def _aims_at(self, hands: HandSet) -> bool:
        return hands.moves([root for target in self.mentions.targets for root in target.roots])

    def _can_join(self, hands: HandSet) -> bool:
        """Return whether the prop is one for the idle hand of a performer whose other hand is busy."""
        performer = remembered_performer(hands.actor)
        return self._aims_at(hands) or (performer is not None and _is_at_hand(performer, self._box))

    def _fits(self, hands: HandSet) -> bool:
        """Hands that were scaled to the default cube are of no use for an apple, nor real ones for the cube."""
        validate_subject(self.subject)
        scene, vertices = self.survey.scene, np.concatenate([piece.vertices for piece in self.subject.pieces])
        size = hands.takes[0].options["hand_size"]
        scales = (read_scale(scene, rig) / size for rig in usable_rigs(scene, hands.actor).values())
        return all(fitting_scale(vertices / scale, kind=None, stays_put=True) == 1 for scale in scales)

    def _with_start(self, request: Request, start: HandStart, rig: bpy.types.Object) -> Request:
        scene, succession = self.survey.scene, self.succession
        if succession.busy_with(rig):
            start = replace(start, busy=read_poses(scene, rig, range(succession.frame, succession.busy_until(rig) + 1)))
        take, hold = succession.hold(rig) or (None, None)
        if take and hold and (prop := self._prop_in(take, hold)):
            box = self.survey.box(prop.pieces) * metres_per_unit(scene)
            # The user may have taken the prop away since.
            if start.busy or gap(box, np.array([start.wrist_position] * 2)) <= HAND_LENGTH * read_scale(scene, rig):
                if hold.part:
                    start = replace(start, holding="another prop", prop=hold.part, home=np.eye(4))
                elif prop is self.mentions.subject and not start.busy:
                    start = replace(start, holding="this prop")
                    stage = replace(request.stage, table_height=take.table_height, mid_air=take.table_height is None)
                    request = replace(request, home=way_home(scene, hold), stage=stage)
                else:
                    start = replace(start, holding="another prop", prop=prop.name, home=way_home(scene, hold))
        return replace(request, starts=(*request.starts, start))

    def _prop_in(self, take: Take, hold: Hold) -> PropObjects | None:
        """Return what a hold carries, if that is still in the scene."""
        objects = {obj for obj in hold.objects if obj and obj in self.survey}
        if known := next((p for p in (*self.mentions.props, *self.held) if objects & {*p.roots, *p.selection}), None):
            return known
        selections = ([hold.piece],) if hold.piece else take.props
        try:
            prop = find_whole(self.survey, [obj for each in selections for obj in each if obj in objects], self.loose)
        except HandfulError:
            return None
        self.held.append(prop)
        return prop

    def _on_the_same_stage(self, request: Request, hands: HandSet) -> Request:
        """Return the request with the earlier take's table and performer, where those still serve."""
        stage, box = request.stage, self._box
        if stage.table_height is None and not stage.mid_air:
            stage = replace(stage, table_height=_table_under_hands(self.survey.scene, hands, box))
        if stage.performer is None and (performer := remembered_performer(hands.actor)):
            holding = {start.holding for start in request.starts} - {"nothing"}
            distance = gap(box, np.array([performer.landmark("chest")] * 2))
            if holding == {"another prop"} and distance > FURTHEST * performer.size:
                raise HandfulError(
                    f'"{self.subject.name}" is out of reach while a hand holds another prop, so put that down first.'
                )
            is_busy = any(start.busy for start in request.starts)
            if holding or is_busy or _is_at_hand(performer, box):
                stage = replace(stage, performer=performer, performer_may_move=not is_busy)
        return replace(request, stage=stage)


def way_home(scene: bpy.types.Scene, hold: Hold) -> Array | None:
    """Return the (4, 4) motion, in metres, that takes a held prop back to where it last rested."""
    if hold.home is None or (root := next(iter(hold.objects), None)) is None:
        return None
    return rescaled(np.array(hold.home) @ np.linalg.inv(root.matrix_world), metres_per_unit(scene))


def _stands_at(hands: HandSet, performer: Performer) -> bool:
    stood = remembered_performer(hands.actor)
    return stood is not None and bool(length((stood.position - performer.position)[:2]) < SAME_PLACE * performer.size)


def _table_under_hands(scene: bpy.types.Scene, hands: HandSet, box: Array) -> float | None:
    """Return the height of a table under waiting hands.

    A table level with a prop on a shelf would bury hands that wait below it. None where it would not.
    """
    lowest, height = (
        min(read_lowest(scene, rig) for rig in usable_rigs(scene, hands.actor).values()),
        hands.takes[0].table_height,
    )
    table = lowest if height is None else height
    return table if max(lowest, table + SAME_HEIGHT) < box[0, 2] else None


def _is_at_hand(performer: Performer, box: Array) -> bool:
    """Return whether a prop is near a performer, in front of them, and at about the height at which they work."""
    distance = gap(box[:, :2], np.array([performer.position[:2]] * 2))
    ahead = (box.mean(axis=0) - performer.position) @ performer.forward
    rise = max(box[0, 2] - performer.position[2], performer.position[2] - box[1, 2])
    return bool(distance <= FURTHEST_REACH * performer.size and ahead > 0 and rise <= LEVEL * performer.size)
