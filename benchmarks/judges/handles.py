"""Whether a tool or a handled vessel is held by its labelled handle, the right way round."""

from __future__ import annotations

from typing import Any

import numpy as np

from handful.engine.arrays import Array, length, unit

from .grips import digits
from .motion import TOUCH, Motion, angle
from .verdict import Verdict

ON_HANDLE = 0.6  # the least share of the contact; an idle finger may rest on a mug's wall
THUMB_END = 80.0  # degrees between the handle and the line from the little finger to the thumb and index


def has_handle(label: dict[str, Any]) -> bool:
    """A stem does not count, since a glass may as well be held by its side."""
    if "handle" not in label or "opening" not in label:
        return "handle" in label
    offset = np.subtract(label["handle"]["to"], label["opening"]["centre"])
    return bool(length(np.cross(offset, label["up"])) > label["opening"]["radius"] / 2)


def on_handle(motion: Motion, points: Array) -> tuple[Array, Array]:
    """Whether (N, 3) points of the prop's space are on the handle, and how far along it: 1 at the thumb's end."""
    handle = motion.label["handle"]
    offsets, span = points - handle["from"], handle["to"] - handle["from"]
    along = offsets @ span / (span @ span)
    return length(offsets - np.clip(along, 0, 1)[:, None] * span) <= handle["radius"] + TOUCH, along


def expect_handle(motion: Motion, verdict: Verdict) -> None:
    """At the verdict's frame. Of two hands, one on the handle is enough."""
    frame, handle = verdict.frame, motion.label["handle"]
    holds = []
    for hand in motion.hands:
        points, bones = motion.contacts(frame, hand)
        held = on_handle(motion, points)[0]
        holds.append((held.sum() / max(len(held), 1), digits(bones[held]), hand))
    share, count, hand = max(holds, key=lambda hold: (hold[1] >= 2, hold[0]))
    verdict.require(share >= ON_HANDLE and count >= 2, f"the handle has {share:.0%} of the contact and {count} digits")
    thumbward = (hand.head("thumb3") + hand.head("index2")) / 2 - hand.head("pinky1")
    off = angle(thumbward[frame], motion.poses[frame, :3, :3] @ unit(handle["to"] - handle["from"]))
    verdict.expect(off <= THUMB_END, f"the wrong way round: the thumb's side is {off:.0f} degrees off the handle's")
