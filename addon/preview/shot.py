"""A baked clip as a camera sees it: where things are, and which frames tell the story."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np

from ...engine.arrays import Array, length, transform
from ...engine.clip import Clip
from ...engine.hand.skinning import bone_ends

PROP_POINTS = 400  # for each object: enough to frame it
FINGER_RADIUS = 0.012  # metres, with room for the knuckles


@dataclass(frozen=True, eq=False)
class Shot:
    """Frames are counted from the clip's start, and lengths are in the scene's units."""

    scene: bpy.types.Scene
    clip: Clip
    props: Sequence[bpy.types.Object]  # the objects that the hands move
    first_frame: int = 1  # the scene's frame at which the clip starts

    @property
    def units_per_metre(self) -> float:
        return 1 / self.scene.unit_settings.scale_length

    @property
    def finger_radius(self) -> float:
        return FINGER_RADIUS * self.clip.hands[0].model.scale * self.units_per_metre

    def show(self, frame: int) -> None:
        self.scene.frame_set(self.first_frame + frame)

    @cached_property
    def joints(self) -> Array:
        """(T, hands, 17, 3): each hand's wrist, then the ends of its bones."""
        ends = [bone_ends(hand.model, hand.transforms()) for hand in self.clip.hands]
        return self.units_per_metre * np.stack([np.concatenate([e[:, :1, 0], e[:, :, 1]], 1) for e in ends], 1)

    @cached_property
    def prop_points(self) -> Array:
        """(T, N, 3): some of the prop's vertices, carried along its path."""
        self.show(0)
        clouds = []
        for instance in bpy.context.evaluated_depsgraph_get().object_instances:
            owner = instance.parent if instance.is_instance else instance.object
            if instance.object.type == "MESH" and owner.original in self.props:
                vertices = np.empty((len(instance.object.data.vertices), 3), np.float32)
                instance.object.data.vertices.foreach_get("co", vertices.ravel())
                some = np.random.default_rng(0).permutation(vertices)[:PROP_POINTS]
                clouds.append(transform(np.array(instance.matrix_world), some))
        metres = np.concatenate(clouds) / self.units_per_metre
        return self.units_per_metre * transform(self.clip.parts[0].motion, metres)

    def points(self, frames: Sequence[int], holding_only: bool = False) -> Array:
        """(N, 3): what a camera must take in to show the prop and the hands at these frames."""
        clouds = [self.prop_points[list(frames)].reshape(-1, 3)]
        padding = 2 * self.finger_radius * np.r_[np.eye(3), -np.eye(3)]
        for frame in frames:
            hands = self.holding(frame) if holding_only else slice(None)
            clouds.append((self.joints[frame, hands].reshape(-1, 1, 3) + padding).reshape(-1, 3))
        return np.concatenate(clouds)

    def holding(self, frame: int) -> list[int]:
        """The numbers of the hands that hold the prop at a frame, or of all hands if none does."""
        hands = list(enumerate(self.clip.hands))
        holding = [number for number, hand in hands if any(c.first <= frame <= c.last for c in hand.contacts)]
        return holding or [number for number, _ in hands]

    @cached_property
    def grasp_frame(self) -> int:
        """Where the grasp is best seen: with the most hands on the prop, and the prop at its highest."""
        hands_on = np.zeros(self.clip.frame_count)
        for contact in (contact for hand in self.clip.hands for contact in hand.contacts):
            hands_on[contact.first : contact.last + 1] += 1
        return int(np.lexsort((self.prop_points[..., 2].min(axis=1), hands_on))[-1])

    def key_frames(self, count: int) -> list[int]:
        """The ends, the first contact, then each time the frame that those chosen so far foretell worst."""
        frames = np.arange(self.clip.frame_count)
        path = np.concatenate([self.joints.reshape(len(frames), -1, 3), self.prop_points[:, :16]], axis=1)
        contacts = [marker.frame for marker in self.clip.markers if marker.name == "contact"]
        chosen = sorted(set([*contacts[:1], self.grasp_frame, 0, len(frames) - 1][:count]))
        while len(chosen) < min(count, len(frames)):
            after = np.clip(np.searchsorted(chosen, frames), 1, len(chosen) - 1)
            neighbours = np.array(chosen)[[after - 1, after]]
            novelty = length(path - path[neighbours]).mean(axis=2).min(axis=0)
            novelty[chosen] = -1
            chosen = sorted([*chosen, int(novelty.argmax())])
        return chosen
