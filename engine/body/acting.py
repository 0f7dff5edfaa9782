"""What a character's body does while its hands work: where it looks, how it stands, and what a free arm does."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Array, length, transform, unit
from ..hand.skeleton import Side
from ..hand.touch_grips import LEANING, POINTING
from ..maths.easing import ease
from ..scene.world import Spheres
from .anatomy import Limb
from .arm_gesture import finger_motions
from .bearing import Bearing
from .bones import Poses, unscaled
from .carriage import Carriage
from .character_shot import CharacterShot
from .clearing import own_hand
from .faults import FEWEST_IN_A_HAND, LED_FROM
from .fitted_hands import IDLE, FittedHand, among
from .free_arm import FreeArm
from .gaze import Attention, Handling, Partner, attention
from .leads import PAUSE
from .limbs import arm_lengths
from .posed_body import PosedBody
from .posture import finger_direction
from .propped_arm import is_propped, propped_motions
from .scenery import Scenery, Thing
from .staged import StagedBody, Wrist
from .standing import free_legs, hangs_freely
from .trunk import away_from
from .turns import about, applied, matrices_of, runs

WAKES, SETTLES = 0.3, 0.45  # seconds in which the body joins a take, and in which it leaves it afterwards
IN_VIEW = (0.3, 0.16)  # adult metres before and below the eyes
HELD_UP = 0.18  # adult metres from there, within which a prop is held up to be seen
AT_THE_FACE = 0.05  # adult metres from a prop to the mouth, the eyes or an ear, within which the head is as planned
BORNE = 0.04  # metres from where it rests, from which a hand bears all of a prop's weight
WORKS_BELOW = 0.24  # adult metres above the table, of a hand that works there
LEANS_IN = (-0.35, 0.65)  # seconds from the start of a lean, and before its end, between which the body's weight shifts
LEAST_AMOUNT = 0.01  # of acting, which frees a part without moving it


def staged_body(shot: CharacterShot, own: Poses) -> StagedBody:
    anatomy, seconds = shot.anatomy, shot.seconds
    stances, nods = shot.blocking.stance_at(seconds), shot.blocking.nod_at(seconds)
    # The hands were planned for the blocking, so that plays whatever the amounts have since become.
    acting = shot.acting
    acting = replace(
        acting, legs=acting.legs or float(stances.any()), gaze=acting.gaze or LEAST_AMOUNT * bool(nods.any())
    )
    first = min(int(hand.acting.argmax()) for hand in shot.hands.values())
    legs = free_legs(anatomy, {bone: poses[first:] for bone, poses in own.items()}) if acting.legs else None
    return StagedBody(PosedBody.of(anatomy, shot.physique, own), own, acting, legs, stances * bool(legs), nods, seconds)


def _held_up(planned: PosedBody, scenery: Scenery) -> Array:
    """Return the (T,) frames in which a prop is before the face, where a slump would bring the head down on it."""
    face, reach = planned.physique.face, HELD_UP * planned.size
    points = np.array([face["eyes"], (face["left_ear"] + face["right_ear"]) / 2])
    eyes, ears = np.swapaxes(transform(planned.head, points), 0, 1)
    in_view = eyes + planned.size * (IN_VIEW[0] * unit((eyes - ears) * [1, 1, 0]) - [0, 0, IN_VIEW[1]])
    return np.asarray(scenery.thing_gaps(np.arange(len(eyes)), in_view[:, None], reach)[:, 0] < reach)


def _active(shot: CharacterShot, hands: dict[Side, FittedHand]) -> Array:
    """Return `Posing.active`. The body acts from the start of a take, and for as long as a hand does."""
    progress = np.max([hand.progress for hand in hands.values()], axis=0)
    busy, frames = (
        np.any([hand.acting for hand in shot.hands.values()], axis=0) | (progress == 1),
        np.arange(len(progress)),
    )
    for pause in runs(~busy):
        busy[pause] = pause.start > 0 and pause.stop < len(busy) and pause.stop - pause.start < PAUSE * shot.fps
    spells = (
        ease(frames, spell.start, spell.start + WAKES * shot.fps)
        * (1 - ease(frames, spell.stop, spell.stop + SETTLES * shot.fps))
        for spell in runs(busy)
    )
    return np.max([ease(progress), *spells], axis=0) * away_from(shot.back_fixed, shot.fps)


class Performance:
    """A character with all solved but the arms that are at work."""

    def __init__(
        self, shot: CharacterShot, staged: StagedBody, hands: dict[Side, FittedHand], scenery: Scenery, scale: float
    ) -> None:
        self.staged, self.hands, self.scenery = staged, hands, scenery
        self.active = _active(shot, hands)  # as in `Posing`
        anatomy, planned, near = shot.anatomy, staged.planned, AT_THE_FACE * staged.planned.size
        at_face = scenery.thing_gaps(np.arange(len(self.active)), planned.landmarks(), 2 * near).min(axis=1) < near
        held_up = _held_up(planned, scenery) if shot.spells else np.zeros_like(at_face)
        self.bearing = Bearing.of(shot.spells, shot.seed, staged.seconds, self.active, at_face, held_up)
        carriage = Carriage(staged, _wrists(shot, staged, hands, scenery), scenery, self.active, self.bearing)
        looks = _attention(shot, staged, hands, scenery, scale, self.bearing)
        self._carried = anatomy.moved(staged.own, carriage.solve(looks, 1 - away_from(at_face, shot.fps)))
        self.body = PosedBody.of(anatomy, shot.physique, self._carried)
        limbs = anatomy.limbs.values() if staged.acting.trunk or staged.stances.any() else ()
        free = [limb for limb in limbs if limb.side not in shot.spared]
        self.hanging = [limb.side for limb in free if hangs_freely(anatomy, limb, staged.own)]
        posed = (limb for limb in free if limb.side not in self.hanging)
        self.propped = [limb.side for limb in posed if is_propped(limb, staged, scenery)]
        self.acted: dict[str, Array] = {}  # the clavicles and fingers of hanging arms, with when a manner has each
        if self.bearing and staged.acting.trunk:
            self._carried = anatomy.moved(self._carried, self._shoulders(free))
            self.body = replace(self.body, shrugs=staged.acting.trunk * self.bearing.shoulders()[:, 0])
            clavicles = filter(None, (anatomy.limbs[side].bones.clavicle for side in self.hanging))
            self.acted = dict.fromkeys(clavicles, self.active > 0)
        near_furniture = self.hanging if self.bearing and scenery.furniture else []
        self._free_hands = {side: own_hand(shot, side, scale) for side in near_furniture}
        self.poses = self._with_free_arms(self._carried, self.body)

    def _shoulders(self, limbs: list[Limb]) -> Poses:
        """Return the motions that manners give the clavicles of the arms that hang or are at work."""
        turns, motions = self.staged.acting.trunk * self.bearing.shoulders(), {}
        for limb in (limb for limb in limbs if limb.bones.clavicle and limb.side in (*self.hanging, *self.hands)):
            shares = np.ones(len(turns)) if limb.side in self.hanging else ease(self.hands[limb.side].progress)
            vectors = applied(self.body.axes[..., 1:], shares[:, None] * turns) * (1 if limb.side == "right" else -1)
            motions[limb.bones.clavicle] = about(self._carried[limb.bones.clavicle][:, :3, 3], matrices_of(vectors))
        return motions

    def leaning(self, lean: Array) -> Poses:
        """Return the poses once the back has given way to the arms by a (T, 4, 4) motion."""
        if np.allclose(lean, np.eye(4)):
            return self.poses
        anatomy = self.body.anatomy
        legs = {
            bone
            for leg in anatomy.chains.legs.values()
            for bone in (leg.thigh, leg.shin, leg.foot, leg.toe, *leg.keyed)
        }
        below = legs | {anatomy.chains.hips} - {anatomy.mapping["spine"]}
        poses = {bone: pose if bone in below else lean @ pose for bone, pose in self._carried.items()}
        return self._with_free_arms(poses, self.body.leaning(lean))

    def acted_goals(self, poses: Poses, goals: Poses) -> Poses:
        """Return the goals of the bones that are `acted`. A clavicle's own goal has its manner in it already."""
        clavicles, acted = {limb.bones.clavicle for limb in self.body.anatomy.limbs.values()}, {}
        for bone, frames in self.acted.items():
            own, is_free = unscaled(poses[bone]), frames & (bone not in clavicles)
            acted[bone] = np.where(is_free[:, None, None], own, goals.get(bone, own))
        return acted

    def _with_free_arms(self, poses: Poses, body: PosedBody) -> Poses:
        at_work = {side: hand.source.spheres for side, hand in self.hands.items()}
        works = _works_at_table(self.hands, self.scenery, body.size)
        for side in self.hanging:
            busy = self.hands[side].progress > 0 if side in self.hands else np.zeros(len(works), bool)
            arm = FreeArm(body.anatomy.limbs[side], self.staged, poses, body, among(self.scenery, at_work, side))
            gesture = arm.gesture(self.bearing, busy)
            poses = body.anatomy.moved(poses, arm.motions(self.active, busy, works, self.bearing, gesture))
            if gesture and gesture.curl.any():
                fingers = finger_motions(arm.hand, poses, gesture.curl)
                poses = body.anatomy.moved(poses, fingers)
                self.acted |= dict.fromkeys(fingers, (gesture.curl != 0) & ~busy)
            if hand := self._free_hands.get(side):
                idle = 1 - ease(self.hands[side].progress, 0, LED_FROM) if side in self.hands else 1
                poses = arm.cleared(hand, poses, idle * self.bearing.presence)
        for side in self.propped:
            poses = body.anatomy.moved(poses, propped_motions(body.anatomy.limbs[side], self.staged, poses))
        return poses


def _middles(thing: Thing) -> Array:
    return transform(thing.poses, thing.prop.centroid[None])[:, 0]


def _leans(hand: FittedHand, fps: float) -> Array:
    """Return the (T,) shares of a lean. The weight comes on once the hand is planted, and is off before it leaves."""
    seconds, shares = np.arange(len(hand.progress)) / fps, np.zeros(len(hand.progress))
    for frames in (each.spell.frames for each in hand.light_touches if each.spell.grip == LEANING):
        comes, goes = ease(seconds - frames.start / fps, *LEANS_IN), ease(frames.stop / fps - seconds, *LEANS_IN)
        shares = np.maximum(shares, comes * goes)
    return shares


def _wrists(shot: CharacterShot, staged: StagedBody, hands: dict[Side, FittedHand], scenery: Scenery) -> list[Wrist]:
    bearing = np.zeros((len(hands), len(scenery.things), len(shot.back_fixed)))  # each hand's share of each thing
    for row, hand in zip(bearing, hands.values()):
        for hold in hand.holds:
            path, lets_go = _middles(scenery.things[hold.thing])[hold.frames], hold.frames.stop < row.shape[1]
            row[hold.thing, hold.frames] = ease(length(path - path[[0, -1 * lets_go], None]).min(axis=0), 0, BORNE)
    bearing /= np.maximum(bearing.sum(axis=0), 1)
    wrists = []
    for shares, (side, hand) in zip(bearing.sum(axis=1), hands.items()):
        limb, kilograms = shot.anatomy.limbs[side], shares * shot.hands[side].kilograms
        shoulder, lengths = staged.own[limb.bones.upper_arm][:, :3, 3], arm_lengths(shot.anatomy, limb, staged.own)
        place, fingers = hand.postures.position, finger_direction(side, hand.postures.rotation)
        wrists.append(
            Wrist(
                side,
                shoulder,
                place,
                fingers,
                np.array(lengths),
                ease(hand.progress),
                kilograms,
                _leans(hand, shot.fps),
                bool(hand.holds),
            )
        )
    return wrists


def _attention(
    shot: CharacterShot,
    staged: StagedBody,
    hands: dict[Side, FittedHand],
    scenery: Scenery,
    scale: float,
    bearing: Bearing,
) -> Attention:
    planned, count = staged.planned, len(shot.back_fixed)
    handlings = [
        Handling(touch.frames, _middles(scenery.things[touch.thing]), hand.source.points, shot.hands[side].unwatched)
        for side, hand in hands.items()
        for touch in hand.touches
    ]
    for hand in hands.values():
        for light in hand.light_touches:  # one looks up while leaning, and else keeps one's eyes on the place
            leans, frames = light.spell.grip == LEANING, light.spell.frames
            handlings.append(Handling(frames, light.places, hand.source.points, np.full(count, leans), fixed=not leans))
    others = (
        each for each in scenery.hands.members if isinstance(each, Spheres) and len(each.radii) > FEWEST_IN_A_HAND
    )
    theirs = [np.broadcast_to(each.centres.mean(axis=1), (count, 3)) for each in others]
    partners = [Partner(np.tile(face / scale, (count, 1)), theirs) for face in shot.faces]
    eyes = transform(planned.head, shot.physique.face["eyes"][None])[:, 0]
    walking = np.abs(np.gradient(staged.footing, axis=0)).max(axis=(1, 2)) > IDLE
    usual = attention(handlings, partners, eyes, planned.chest, walking, shot.fps)
    if not bearing:
        return usual
    weights = np.array([hand.progress + LEAST_AMOUNT for hand in hands.values()])[..., None]
    at_work = (weights * [hand.source.points.mean(axis=1) for hand in hands.values()]).sum(axis=0) / weights.sum(axis=0)
    return bearing.attention(usual, eyes, planned.chest, at_work, [each.frames.start for each in handlings])


def _works_at_table(hands: dict[Side, FittedHand], scenery: Scenery, size: float) -> Array:
    """Return the (T,) frames in which a hand has a prop just above the table."""
    works = np.zeros(len(scenery.floors), bool)
    for hand in hands.values():
        spells = (each.spell for each in hand.light_touches if each.spell.grip != POINTING)
        for frames in (*(touch.frames for touch in hand.touches), *(spell.frames for spell in spells)):
            works[frames] |= (hand.source.lowest - scenery.floors < WORKS_BELOW * size)[frames]
    return works
