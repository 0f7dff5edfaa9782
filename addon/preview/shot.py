"""A baked clip as a camera sees it: where things are, and which frames tell the story."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np

from ...engine.arrays import Array, length, transform
from ...engine.clip import Clip
from ...engine.hand.skinning import blend, bone_ends, skinning_basis
from ..scene.geometry import read_meshes
from ..scene.units import at_frame, go_to_frame, metres_per_unit

PROP_POINTS = 1000  # enough to frame it
SKIN_STEP = 8
FINGER_RADIUS = 0.012  # metres, with room for the knuckles


@dataclass(frozen=True, eq=False)
class Shot:
    """Frames are counted from the clip's start, and lengths are in the scene's units."""

    scene: bpy.types.Scene
    clip: Clip
    props: Sequence[bpy.types.Object]  # the objects whose surfaces make up the prop
    first_frame: int = 1  # the frame of keys at which the clip starts

    @property
    def units_per_metre(self) -> float:
        return 1 / metres_per_unit(self.scene)

    @property
    def heading(self) -> float:
        performer = self.clip.stage.performer
        return performer.heading if performer else 0.0

    @property
    def finger_radius(self) -> float:
        return FINGER_RADIUS * self.clip.hands[0].model.scale * self.units_per_metre

    def show(self, frame: int) -> None:
        go_to_frame(self.scene, self.first_frame + frame)

    @cached_property
    def joints(self) -> Array:
        """(T, hands, 17, 3): each hand's wrist, then the ends of its bones."""
        ends = [bone_ends(hand.model, hand.transforms()) for hand in self.clip.hands]
        return self.units_per_metre * np.stack([np.concatenate([e[:, :1, 0], e[:, :, 1]], 1) for e in ends], 1)

    @cached_property
    def prop_points(self) -> Array:
        """(T, N, 3): some of the prop's vertices, carried along its path."""
        with at_frame(bpy.context, self.first_frame):
            meshes = read_meshes(bpy.context, list(self.props)).values()
        vertices = np.concatenate([mesh.vertices for mesh in meshes])
        some = np.random.default_rng(0).permutation(vertices)[:PROP_POINTS]
        return self.units_per_metre * transform(self.clip.parts[0].motion, some)

    @cached_property
    def skin_points(self) -> list[Array]:
        """(T, N, 3) for each hand: some of its vertices."""
        some = slice(None, None, SKIN_STEP)
        bases = [skinning_basis(hand.model.vertices[some], hand.model.weights[some]) for hand in self.clip.hands]
        return [self.units_per_metre * blend(hand.transforms(), basis) for hand, basis in zip(self.clip.hands, bases)]

    def all_points(self) -> Array:
        """(N, 3): what a camera must take in to show the whole motion."""
        return np.concatenate([self.prop_points, *self.skin_points], axis=1).reshape(-1, 3)

    def grasp_points(self, frame: int) -> Array:
        """(N, 3): the prop and the hands that hold it."""
        return np.concatenate([self.prop_points[frame], *(self.skin_points[n][frame] for n in self.holding(frame))])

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
