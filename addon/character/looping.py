"""Solving a character for takes of which some may loop."""

from __future__ import annotations

from collections.abc import Callable

from ...engine.body.character_shot import CharacterShot
from ...engine.body.looping import closed_posing, settling
from ...engine.body.transfer import Posing
from ..takes.record import Take


def with_loops(solve: Callable[[CharacterShot], Posing], shot: CharacterShot, takes: list[Take]) -> Posing:
    """Return a shot's posing, closed over each of its takes that loops and that no later take cuts short."""
    loops = {
        take: slice(take.start - shot.first_frame, take.end - shot.first_frame + 1)
        for take in takes
        if take.loops and not any(take.start < other.start < take.end for other in takes)
    }
    for take, frames in loops.items():
        full = {hold.side for hold in take.actors[0].holds if hold.last >= take.end}
        shot = settling(shot, frames, shot.hands.keys() - full)
    posing = solve(shot)
    for frames in loops.values():
        posing = closed_posing(posing, shot, frames)
    return posing
