"""All that moves in a clip or a motion, in the one form on which loops are cut and closed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, rigid
from ..clip import Clip
from ..hand.joints import LOWER, UPPER, Posture
from ..motion.motion import Motion


@dataclass(frozen=True, eq=False)
class Paths:
    fps: float
    parts: list[Array]  # (T, 4, 4)
    wrists: list[Array]  # (T, 4, 4)
    fingers: list[Array]  # (T, N) angles, for each wrist
    holding: list[Array]  # (T,) for each wrist: the number of the part that it has, or -1

    def each(self, change: Callable[[Array], Array]) -> Paths:
        """Return the paths of parts, wrists and fingers, all changed alike."""
        parts, wrists, fingers = (list(map(change, paths)) for paths in (self.parts, self.wrists, self.fingers))
        return replace(self, parts=parts, wrists=wrists, fingers=fingers)

    @staticmethod
    def of_clip(clip: Clip) -> Paths:
        numbers = {part.name: number for number, part in enumerate(clip.parts)}
        holding = np.full((len(clip.hands), clip.frame_count), -1)
        for row, hand in zip(holding, clip.hands):
            for contact in hand.contacts:
                row[contact.first : contact.last + 1] = numbers.get(contact.part, 0)
        return Paths(
            clip.fps,
            [part.motion for part in clip.parts],
            [rigid(Rotation.from_rotvec(hand.pose[:, 0]).as_matrix(), hand.wrist_position) for hand in clip.hands],
            [hand.pose[:, 1:].reshape(clip.frame_count, -1) for hand in clip.hands],
            list(holding),
        )

    def into_clip(self, clip: Clip) -> Clip:
        """Return the clip that these came from, with these. A wrist that has not changed keeps its very numbers."""
        hands = []
        for hand, before, wrist, fingers in zip(clip.hands, Paths.of_clip(clip).wrists, self.wrists, self.fingers):
            turns = Rotation.from_matrix(wrist[:, :3, :3]).as_rotvec()
            if before.shape == wrist.shape:
                turns = np.where((before == wrist).all(axis=(1, 2))[:, None], hand.pose[:, 0], turns)
            pose = np.c_[turns, fingers].reshape(len(wrist), -1, 3)
            hands.append(replace(hand, pose=pose, wrist_position=wrist[:, :3, 3]))
        parts = (replace(part, motion=motion) for part, motion in zip(clip.parts, self.parts))
        return replace(clip, hands=tuple(hands), parts=tuple(parts))

    @staticmethod
    def of_motion(motion: Motion, fps: float) -> Paths:
        props, holding = list(motion.poses), {hand: np.full(len(motion.times), -1) for hand in motion.hands}
        for each in (each for each in motion.holdings if each.hand in holding):
            holding[each.hand][each.during(motion.times)] = props.index(each.prop)
        wrists = [rigid(posture.rotation, posture.position) for posture in motion.hands.values()]
        fingers = [posture.angles for posture in motion.hands.values()]
        return Paths(fps, list(motion.poses.values()), wrists, fingers, list(holding.values()))

    def into_motion(self, motion: Motion) -> Motion:
        """Return a motion of as many frames, with these."""
        hands = {
            hand: Posture(wrist[:, :3, :3], wrist[:, :3, 3], angles.clip(LOWER, UPPER))
            for hand, wrist, angles in zip(motion.hands, self.wrists, self.fingers)
        }
        return replace(motion, poses=dict(zip(motion.poses, self.parts)), hands=hands)
