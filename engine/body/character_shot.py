"""One character's share of a shot, as it is read from a scene, and the scenery that it meets."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..hand.joints import Posture
from ..hand.skeleton import Side
from ..manner.spells import Spell, amounts_at
from ..manner.table import MANNERS
from ..scene.acting import Acting
from ..scene.blocking import Blocking
from ..scene.mesh import Mesh
from ..scene.obstacles import ABOVE_TABLE, NEARBY, Obstacles, box_around
from ..scene.world import STILL, Collider, Spheres, World
from .anatomy import Anatomy
from .bones import Poses, Skeleton, scale_of
from .hand import Hand, build_hand, hand_size
from .hand_skin import HandSkin
from .mapping import ArmBones
from .physique import Physique
from .scenery import Scenery, Thing
from .source import TouchSpell

NO_FLOOR = 10.0  # metres below the props, for a take in mid-air
LEISURE = 1.5  # the power of a slow manner's pace, since its reaches also creep up on their ends


@dataclass(frozen=True, eq=False)
class Floating:
    """A floating hand as it is in the shot."""

    side: Side
    skeleton: Skeleton
    bones: ArmBones
    poses: Poses
    acting: Array  # (T,) the frames of its takes
    kilograms: Array  # (T,) of what it holds
    unwatched: Array  # (T,) the frames in which it does something that one does not look at
    touches: tuple[TouchSpell, ...] = ()

    def solved_at(self, scale: float) -> tuple[Hand, Posture]:
        """Return the hand and its (T,) postures in a space whose unit is `scale` metres."""
        hand = build_hand(self.skeleton, self.bones, self.side, scale / median_scale(self.poses[self.bones.hand]))
        return hand, hand.posture(shrunk(self.poses, scale))

    @property
    def size(self) -> float:
        """How many times larger than a real hand it is."""
        return hand_size(self.skeleton, self.bones) * median_scale(self.poses[self.bones.hand])

    def spheres(self) -> Spheres:
        """Return the hand as an obstacle, in metres."""
        hand, postures = self.solved_at(self.size)
        name = f'"{self.skeleton.name}"'
        return Spheres((name,), self.size * hand.centres(postures), self.size * hand.body.bulk.radii)


@dataclass(frozen=True, eq=False)
class CharacterShot:
    """One character's share of T frames, in metres."""

    first_frame: int
    fps: float
    anatomy: Anatomy
    physique: Physique
    own: Poses  # the character in its own animation
    flesh: dict[Side, HandSkin | None]
    hands: dict[Side, Floating]
    props: tuple[Mesh, ...]  # those that the takes handle, each with its motion
    tables: Array  # (T,) heights; minus infinity where there is none
    obstacles: tuple[Mesh, ...]  # with a motion, if they move
    others: World  # the hands and arms of other performers
    faces: tuple[Array, ...]  # (3,) the eyes of each of those
    acting: Acting
    blocking: Blocking  # with times from the scene's frame 0
    back_fixed: Array  # (T,) the frames in which only the arms may move
    spared: Collection[Side]  # arms that another transfer poses
    performs: bool  # the takes were made for this character
    spells: tuple[Spell, ...] = ()  # of its steps' manners, with times as the blocking's
    seed: int = 0  # of their sways and looks

    @property
    def seconds(self) -> Array:
        """(T,) of the scene."""
        return (self.first_frame + np.arange(len(self.back_fixed))) / self.fps

    @property
    def leisure(self) -> Array:
        """(T,) how many times as long as usual the steps' manners let a hand take to join the clip or leave it."""
        amounts = amounts_at(self.spells, self.seconds, 1 / self.fps)
        paces = (amount * MANNERS[name].force.pace for name, amount in amounts.items())
        return np.maximum(np.exp(-LEISURE * sum(paces, 0 * self.seconds)), 1)

    @property
    def remedy(self) -> str:
        """What gives another clip that suits the character."""
        return "press Another Take" if self.performs else "choose it as the Character and press Another Take"


def median_scale(poses: Array) -> float:
    return float(np.median(scale_of(poses)))


def scaling(factor: float) -> Array:
    return np.diag([factor] * 3 + [1.0])


def shrunk(poses: Poses, scale: float) -> Poses:
    """Return poses in the working space, where the character's hand has a real one's size."""
    return {bone: scaling(1 / scale) @ pose for bone, pose in poses.items()}


def scenery_of(shot: CharacterShot, scale: float) -> Scenery:
    def motion(mesh: Mesh) -> Array:
        return STILL if mesh.motion is None else scaling(1 / scale) @ mesh.motion @ scaling(scale)

    things = tuple(Thing.of(replace(mesh, vertices=mesh.vertices / scale), motion(mesh)) for mesh in shot.props)
    places = [thing.poses[:, :3, 3] for thing in things]
    floors = np.maximum(shot.tables / scale, np.min(places, axis=(0, 1))[2] - NO_FLOOR)
    wrists = [shot.own[shot.anatomy.limbs[side].bones.hand][:, :3, 3] / scale for side in shot.hands]
    still = Obstacles.of([mesh for mesh in shot.obstacles if mesh.motion is None], scale=scale)
    whole = still.within(*box_around(np.concatenate([*wrists, *places]), NEARBY))
    raised = whole.only(whole.face_boxes[:, 1, 2] > floors.min() + ABOVE_TABLE)
    moving = [(Obstacles.of([mesh], scale=scale), motion(mesh)) for mesh in shot.obstacles if mesh.motion is not None]
    obstacles, furniture = (
        World(tuple(Collider(*each) for each in ((faces, STILL), *moving) if each[0])) for faces in (raised, whole)
    )
    return Scenery(things, floors, obstacles, furniture, shot.others.moved(scaling(1 / scale)))
