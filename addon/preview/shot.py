"""A baked clip as a camera sees it: where things are, and which frames tell the story."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np

from ...engine.arrays import Array, length, transform
from ...engine.clip import Clip
from ...engine.hand.skinning import bone_ends
from ..export.contents import with_belongings
from ..scene.survey import gap
from ..scene.units import go_to_frame, metres_per_unit, rescaled, to_scene_frame
from ..takes import history, store
from .footage import Footage, joined_points, read_footage, read_points

SKIN_STEP = 8  # every so many of a hand's vertices are enough to frame it
IN_HAND = 0.03  # metres, for a real hand: of several props, one that is this near to a hand is in its close-up


@dataclass(frozen=True, eq=False)
class Shot:
    """Frames are counted from the clip's start, and lengths are in the scene's units."""

    scene: bpy.types.Scene
    clip: Clip
    props: Sequence[bpy.types.Object]  # the objects whose surfaces make up the clip's props
    first_frame: int = 1  # the frame of keys at which the clip starts

    @property
    def units_per_metre(self) -> float:
        return 1 / metres_per_unit(self.scene)

    @property
    def heading(self) -> float:
        performer = self.clip.stage.performer
        return performer.heading if performer else 0.0

    @property
    def scene_frames(self) -> range:
        """The playhead's frames that the clip lasts."""
        last = self.first_frame + self.clip.frame_count - 1
        return range(to_scene_frame(self.scene, self.first_frame), to_scene_frame(self.scene, last) + 1)

    def show(self, frame: int) -> None:
        go_to_frame(self.scene, self.first_frame + frame)

    @cached_property
    def footage(self) -> Footage:
        """What the scene shows of the clip. Reading it moves the playhead."""
        takes = [take for take in history.in_shot(store.load(self.scene)) if take.start == self.first_frame]
        objects = with_belongings(bpy.context, [*self.props, *(rig for take in takes for rig in take.rigs)])
        return read_footage(bpy.context, objects, self.scene_frames, self.clip.stage)

    @cached_property
    def joints(self) -> Array:
        """(T, hands, 17, 3): each hand's wrist, then the ends of its bones."""
        ends = [bone_ends(hand.model, hand.transforms()) for hand in self.clip.hands]
        return self.units_per_metre * np.stack([np.concatenate([e[:, :1, 0], e[:, :, 1]], 1) for e in ends], 1)

    def all_points(self) -> Array:
        """Return (N, 3) points that a camera must take in to show the whole motion."""
        return self.units_per_metre * self.footage.points

    def grasp_points(self, frame: int) -> Array:
        """Return (N, 3) points of the hands that hold something at a frame, and of what they hold."""
        skins = [self.clip.hands[number].vertices()[frame, ::SKIN_STEP] for number in self.holding(frame)]
        return np.concatenate([self.held_points(frame), self.units_per_metre * np.concatenate(skins)])

    def held_points(self, frame: int) -> Array:
        """Go to a frame, and return (N, 3) points of the only prop, or of the props that are in a hand."""
        self.show(frame)
        clouds = {obj: self.units_per_metre * cloud for obj, cloud in read_points(bpy.context, self.props).items()}
        if all(part.piece_of for part in self.clip.parts[1:]):
            return joined_points(clouds, self.props)
        hands = self.joints[frame, self.holding(frame)]
        boxes = np.array([hands.min(axis=1), hands.max(axis=1)])
        reach = IN_HAND * self.clip.hands[0].model.scale * self.units_per_metre
        gaps = {obj: gap(np.array([cloud.min(0), cloud.max(0)]), boxes).min() for obj, cloud in clouds.items()}
        return joined_points(clouds, (obj for obj in clouds if gaps[obj] <= max(reach, min(gaps.values()))))

    def holding(self, frame: int) -> list[int]:
        """Return the numbers of the hands that hold something at a frame, or of all hands if none does."""
        hands = list(enumerate(self.clip.hands))
        holding = [number for number, hand in hands if any(c.first <= frame <= c.last for c in hand.contacts)]
        return holding or [number for number, _ in hands]

    @property
    def grasp_frame(self) -> int:
        """Where the first prop's grasp is best seen."""
        return self.grasp_frames[0]

    @cached_property
    def grasp_frames(self) -> list[int]:
        """For each prop, the frame at which the most hands are on it, and they are at their highest."""
        owners = {part.name: part.piece_of or part.name for part in self.clip.parts}
        held = {name: np.zeros(self.joints.shape[:2], bool) for name in owners.values()}
        for number, hand in enumerate(self.clip.hands):
            for contact in hand.contacts:
                held[owners[contact.part or self.clip.parts[0].name]][contact.first : contact.last + 1, number] = True
        heights = self.joints[..., 2].mean(axis=2)
        return [int(np.lexsort(((heights * hands).sum(axis=1), hands.sum(axis=1)))[-1]) for hands in held.values()]

    def key_frames(self, count: int) -> list[int]:
        """Return the first contact, the grasps and the ends, then each time the frame least like those beside it."""
        frames = np.arange(self.clip.frame_count)
        path = np.concatenate([self.joints.reshape(len(frames), -1, 3), *self._grasp_paths()], axis=1)
        contacts = [marker.frame for marker in self.clip.markers if marker.name == "contact"]
        wanted = [*contacts[:1], self.grasp_frame, 0, len(frames) - 1, *self.grasp_frames[1:]]
        chosen = sorted(set(wanted[:count]))
        while len(chosen) < min(count, len(frames)):
            after = np.clip(np.searchsorted(chosen, frames), 1, len(chosen) - 1)
            neighbours = np.array(chosen)[[after - 1, after]]
            novelty = length(path - path[neighbours]).mean(axis=2).min(axis=0)
            novelty[chosen] = -1
            chosen = sorted([*chosen, int(novelty.argmax())])
        return chosen

    def _grasp_paths(self) -> Iterator[Array]:
        """Yield (T, 17, 3) for each part that is held: where a hand takes it, carried along with it."""
        for number, part in enumerate(self.clip.parts):
            takes = [
                (contact.first, hand)
                for hand, track in enumerate(self.clip.hands)
                for contact in track.contacts
                if contact.part == part.name or not (contact.part or number)
            ]
            if takes:
                frame, hand = min(takes)
                motion = rescaled(part.motion @ np.linalg.inv(part.motion[frame]), self.units_per_metre)
                yield transform(motion, self.joints[frame, hand])
