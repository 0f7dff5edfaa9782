"""Finding a take's markers again, wherever the user has dragged them."""

from __future__ import annotations

import bpy

from . import history, store
from .record import Take

UNMATCHED = 1e6  # frames: more than any marker is dragged


def find_markers(
    scene: bpy.types.Scene, take: Take, takes: list[Take] | None = None
) -> list[bpy.types.TimelineMarker | None]:
    """Return the marker of each of `Take.markers`, or None for one that is gone.

    A marker has only a name and a frame, so those that have left their frames are matched by name, the nearest first.
    """
    loose = [marker for marker in scene.timeline_markers if marker.camera is None]

    def claimed(name: str, frame: int) -> bpy.types.TimelineMarker | None:
        if marker := next((each for each in loose if (each.name, each.frame) == (name, frame)), None):
            loose.remove(marker)
        return marker

    found = [claimed(name, frame) for name, frame in take.markers]
    if all(found):
        return found
    others = (other for other in history.in_shot(takes or store.load(scene))[:-1])
    for name, frame in (*take.users_markers, *(each for other in others for each in other.markers)):
        claimed(name, frame)
    for name in {name for (name, _), marker in zip(take.markers, found) if marker is None}:
        lost = [number for number, (own, _) in enumerate(take.markers) if own == name and found[number] is None]
        strays = sorted((marker for marker in loose if marker.name == name), key=lambda marker: marker.frame)
        while len(strays) > len(lost):
            strays.remove(max(strays, key=lambda marker: min(abs(marker.frame - take.markers[n][1]) for n in lost)))
        while len(lost) > len(strays):
            lost.remove(
                max(lost, key=lambda n: min((abs(m.frame - take.markers[n][1]) for m in strays), default=UNMATCHED))
            )
        for number, marker in zip(lost, strays):
            found[number] = marker
    return found


def follow_markers(scene: bpy.types.Scene, take: Take) -> None:
    """Record a take's markers on the frames where they now are, so that they count as its own again."""
    markers = find_markers(scene, take)
    take.markers = [(name, marker.frame if marker else frame) for (name, frame), marker in zip(take.markers, markers)]


def put_back(scene: bpy.types.Scene, take: Take) -> None:
    """Return a take's markers to their frames, and make those anew that are gone."""
    for (name, frame), marker in zip(take.markers, find_markers(scene, take)):
        (marker or scene.timeline_markers.new(name)).frame = frame
