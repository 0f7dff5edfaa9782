"""Which part of the body each piece of a character's skin belongs to."""

from __future__ import annotations

from dataclasses import dataclass

from ..arrays import Array, length
from ..hand.skeleton import SIDES
from .anatomy import Anatomy

NO_REGION, TRUNK, HEAD, HAND = -1, 0, 1, 2
ARMS = dict(zip(SIDES, (3, 4)))  # the upper arm and the forearm
# Adult metres from the head's joint. Control rigs hang the face's bones under a copy of the head, not under the head.
FACE_RADIUS, FACE_BELOW = 0.25, 0.03


@dataclass(frozen=True, eq=False)
class RegionSkin:
    """All of a character's meshes at rest, in the armature's space."""

    vertices: Array  # (V, 3)
    faces: Array  # (F, 3)
    regions: Array  # (V,) one of those above. The legs count as trunk, and what no bone moves has none

    def faces_of(self, region: int) -> Array:
        """Return the (N, 3) faces that have most of their corners in a region."""
        return self.faces[(self.regions[self.faces] == region).sum(axis=1) > 1]


def bone_regions(anatomy: Anatomy) -> dict[str, int]:
    """Return the region that each bone bends."""
    skeleton, head = anatomy.skeleton, anatomy.mapping["head"]
    regions = dict.fromkeys(skeleton.bones, TRUNK)
    if head:
        below = {*skeleton.ancestors(head), anatomy.chest, *(limb.bones.clavicle for limb in anatomy.limbs.values())}
        for name in skeleton.bones.keys() - below:
            offset = (skeleton[name].head - skeleton[head].head) / anatomy.size
            if length(offset) < FACE_RADIUS and offset @ anatomy.axes[:, 2] > -FACE_BELOW:
                regions[name] = HEAD
        regions |= dict.fromkeys(skeleton.descendants(head), HEAD)
    for side, limb in anatomy.limbs.items():
        for bone, region in ((limb.bones.upper_arm, ARMS[side]), (limb.bones.hand, HAND)):
            regions |= dict.fromkeys((bone, *skeleton.descendants(bone)), region)
    return regions
