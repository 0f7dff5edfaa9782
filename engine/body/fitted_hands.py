"""A character's hands as they do what the floating ones do, and the times at which they do."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.ndimage import distance_transform_edt

from ..arrays import Array, length, transform
from ..errors import HandfulError
from ..hand.joints import Posture
from ..hand.skeleton import Side
from ..scene.world import Spheres, World
from .anatomy import Limb
from .anchoring import Anchors
from .character_shot import CharacterShot, median_scale, shrunk
from .hand import Hand, build_hand
from .leads import NEAR, engagement, paced
from .limbs import arm_lengths
from .refit import adapted
from .scenery import Scenery
from .source import FIRM_TOUCH, TOUCHING, HeldGrasp, Source, study
from .staged import StagedBody
from .standing import hangs_freely
from .touching import FittedTouch, fit_touches
from .turns import runs

MOST_MISMATCH = 1.7  # between the sizes of a character's hand and the floating one
WALKS_OFF, STRETCHES = 0.25, 0.05  # metres that a wrist may move about its shoulder, and to or from it, after its take
IDLE = 1e-4  # metres a frame within which a character's own wrist keeps still
WAITS, READY = 0.1, 0.4  # metres a second under which a floating hand waits, and seconds either side of its work
RAISED = -0.05  # metres above a floating wrist from which the character's own is not hanging
ON_TABLE = 0.001  # metres that a hand may be under the table's height and still lie on it
FLOOR_RECEDES = 4.0  # times as fast as a hand sinks below that, beside the table
LIGHT_TOUCH = 0.5  # the weight above which a hand still has hold of its prop after a take


@dataclass(frozen=True, eq=False)
class FittedHand:
    """A character's hand as it does what a floating one does, before any of it is led from the character's own pose."""

    hand: Hand
    source: Source
    postures: Posture
    progress: Array  # (T,) as `engagement` gives it
    floors: Array  # (T,) the table's height, which is endless only to a hand that is over it
    light_touches: tuple[FittedTouch, ...]  # in which it grasps nothing

    @cached_property
    def touches(self) -> list[HeldGrasp]:
        """Each time that it has a prop, from when it comes to it until it leaves it."""
        source = self.source
        touches = runs((source.pads.max(axis=1) > FIRM_TOUCH) | (source.gaps < TOUCHING))
        found = ((touch, self._grips_in(touch)) for touch in touches)
        return [replace(grips[0], frames=touch) for touch, grips in found if grips]

    @property
    def holds(self) -> list[HeldGrasp]:
        """Of each touch, the frames from its first grip to the end of its last."""
        found = (self._grips_in(touch.frames) for touch in self.touches)
        return [replace(grips[0], frames=slice(grips[0].frames.start, grips[-1].frames.stop)) for grips in found]

    def _grips_in(self, frames: slice) -> list[HeldGrasp]:
        return [grip for grip in self.source.grips if frames.start <= grip.frames.start < frames.stop]


def fit_hands(
    shot: CharacterShot, staged: StagedBody, scenery: Scenery, scale: float, anchors: Anchors | None = None
) -> dict[Side, FittedHand]:
    """Return the hands with each grip fitted again. Each is solved among the latest that is known of the other."""
    sources, skeleton = {side: _studied(shot, side, scenery, scale) for side in shot.hands}, shot.anatomy.skeleton
    spheres, hands = {side: source.spheres for side, source in sources.items()}, {}
    for side, source in sources.items():
        limb = shot.anatomy.limbs[side]
        hand = build_hand(skeleton, limb.bones, side, scale / median_scale(shot.own[limb.bones.hand]), shot.flesh[side])
        floors = scenery.floors - FLOOR_RECEDES * np.maximum(scenery.floors - source.lowest - ON_TABLE, 0)
        kept = (hand.posture(shrunk(anchors.played, scale)), anchors.known) if anchors and anchors.played else None
        postures = adapted(hand, source, among(replace(scenery, floors=floors), spheres, side), shot.fps, kept)
        touches: tuple[FittedTouch, ...] = ()
        if spells := shot.hands[side].touches:
            floating, around = shot.hands[side].solved_at(scale)[0].body, replace(scenery, floors=floors)
            postures, touches = fit_touches(hand, floating, source.postures, postures, spells, around, shot.fps)
        progress = _progress(shot, limb, staged, source, bool(anchors and anchors.known.any()))
        hands[side] = FittedHand(hand, source, postures, progress, floors, touches)
        spheres[side] = replace(source.spheres, centres=hand.centres(postures), radii=hand.body.bulk.radii)
    return hands


def among(scenery: Scenery, hands: dict[Side, Spheres], side: Side) -> Scenery:
    return replace(scenery, hands=scenery.hands + World(tuple(each for s, each in hands.items() if s != side)))


def _studied(shot: CharacterShot, side: Side, scenery: Scenery, scale: float) -> Source:
    if not 1 / MOST_MISMATCH < (ratio := scale / shot.hands[side].size) < MOST_MISMATCH:
        name = shot.anatomy.skeleton.name
        raise HandfulError(f'"{name}" has hands {ratio:.2g} times the size of the take\'s, so {shot.remedy}.')
    hand, postures = shot.hands[side].solved_at(scale)
    return study(hand.body, postures, scenery, shot.hands[side].touches, shot.fps)


def _progress(shot: CharacterShot, limb: Limb, staged: StagedBody, source: Source, is_excerpt: bool) -> Array:
    """Return the hand's `engagement`. After its take, it keeps hold of a prop only until the character walks away.

    In an excerpt of a shot, a hand may do nothing but wait.
    """
    own, acting = staged.own, shot.hands[limb.side].acting
    wrist, floating = (
        own[limb.bones.hand][:, :3, 3],
        transform(np.linalg.inv(staged.carriage), source.postures.position[:, None])[:, 0],
    )
    way = floating - own[limb.bones.upper_arm][:, :3, 3]
    as_left = way[np.maximum.accumulate(np.where(acting, np.arange(len(way)), 0))]
    longest = np.maximum(np.add(*arm_lengths(shot.anatomy, limb, own)), length(as_left) + STRETCHES)
    in_reach = (length(way) < longest) & (length(way - as_left) < WALKS_OFF)
    in_reach &= length(way[:, :2]) > length(as_left[:, :2]) - STRETCHES  # nor does it walk into its own hand
    idle = (length(np.diff(wrist, axis=0, prepend=wrist[:1])) < IDLE) & in_reach & ~shot.back_fixed
    moving = length(np.diff(floating, axis=0, prepend=floating[:1])) > WAITS / shot.fps
    at_work = acting & (moving | (source.gaps < NEAR) | source.touching)
    raised = (wrist[:, 2] > floating[:, 2] + RAISED) & (not hangs_freely(shot.anatomy, limb, own))
    # A hand that only waits is left to the character, unless that holds it up.
    if (at_work.any() or is_excerpt) and not (raised[acting & ~at_work].all() and raised.any()):
        is_ready = at_work.any() & (distance_transform_edt(~at_work) < READY * shot.fps)
        acting, idle = acting & is_ready, idle & raised
    holding = (source.pads.max(axis=1) > LIGHT_TOUCH) & in_reach
    engaged = engagement(acting, holding, source.gaps * ~source.touching, idle, shot.fps, shot.leisure)
    return paced(engaged, floating, wrist)
