"""A hold in which the wrist sits elsewhere on its prop, with the fingers closed on that again."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..arrays import Array
from ..clip import Clip, Contact, HandTrack
from ..grasp.contact_problem import FIXED_WRIST, solve_contacts
from ..grasp.grips import GRIPS
from ..grasp.search import polish_problem
from ..grasp.surroundings import Surroundings
from ..hand.joints import Posture, linkage_of
from ..hand.probes import PADS
from ..plan.workspace import workspace_in
from ..scene.scene import Scene
from .channels import centres_of, channels_of, key_of, part_name, poses_of
from .displace import LETS_GO, displaced, following
from .revision import Revision

CLOSING_STEPS, CLEARING_STEPS = 14, 4
SMOOTHING = 0.03  # seconds


def with_wrist_moved(clip: Clip, scene: Scene, hand: HandTrack, contact: Contact, frame: int, move: Array) -> Revision:
    """Return the clip with a hand shifted on its prop throughout a contact, as a (4, 4) move shifts it at one frame."""
    name, key = part_name(clip, contact.part), key_of(hand)
    motion = next(part.motion for part in clip.parts if part.name == name)
    wrists = poses_of(channels_of(clip, centres_of(clip))[key].rows)
    moves = motion @ np.linalg.inv(motion[frame]) @ move @ motion[frame] @ np.linalg.inv(motion)
    offsets = following(clip, replace(hand, contacts=(contact,)), wrists, {name: moves})
    revision = displaced(clip, key, offsets)
    moved = next(each for each in revision.clip.hands if key_of(each) == key)
    prop = next(each for whole in scene.props for each in (whole, *whole.pieces) if each.name == name)
    workspace, body = workspace_in(scene, prop, hand.performer), scene.hands[key.side]
    linkage, frames = linkage_of(body.model), np.flatnonzero(revision.changed)
    postures = workspace.posture_from_user(
        linkage.from_pose(moved.pose[frames], moved.wrist_position[frames]).moved(np.linalg.inv(motion[frames]))
    )

    def solved(start: Posture, pads: Array, steps: int) -> Array:
        table = Surroundings(workspace.motion_from_user(motion[frame]), workspace.table_height)
        problem = replace(polish_problem(workspace.prop, body, table, start, pads), stiffness=FIXED_WRIST)
        return solve_contacts(problem, start, steps).posture.angles - start.angles

    settled = np.array([min(contact.first + round(LETS_GO * clip.fps), (contact.first + contact.last + 1) // 2)])
    pads = GRIPS[contact.grip].pad_weights if contact.grip in GRIPS else np.zeros(len(PADS))
    sizes = np.abs(offsets).sum(axis=1)
    shares = np.minimum(sizes[frames] / sizes[contact.first : contact.last + 1].min(), 1)[:, None]
    change = shares * solved(postures[settled - frames[0]], pads[None], CLOSING_STEPS)
    closing = np.minimum(np.abs(frames - contact.first), np.abs(frames - contact.last)) < LETS_GO * clip.fps
    start, clearing = replace(postures, angles=postures.angles + change)[closing], np.zeros_like(change)
    clearing[closing] = solved(start, np.zeros((len(start), len(PADS))), CLEARING_STEPS)
    change += shares * gaussian_filter1d(clearing, SMOOTHING * clip.fps, axis=0)
    pose = moved.pose.copy()
    pose[frames, 1:] += (
        linkage.to_pose(replace(postures, angles=postures.angles + change)) - linkage.to_pose(postures)
    )[:, 1:]
    hands = tuple(replace(each, pose=pose) if each is moved else each for each in revision.clip.hands)
    return replace(revision, clip=replace(revision.clip, hands=hands))
