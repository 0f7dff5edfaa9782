"""How long a clip lasts."""

from __future__ import annotations

from ..errors import HandfulError
from ..motion.schedule import Schedule
from ..request import Request
from .validate import LONGEST_SECONDS

HAND_DROPS = 0.45  # seconds from where a floating hand waits to a character's side


def blocked_until(schedule: Schedule) -> float:
    """Return the time at which every performer has finished walking and standing up."""
    return max(performer.blocking.moves_until for performer in schedule.scene.performers.values())


def natural_seconds(schedule: Schedule) -> float:
    """Return the time at which all is done, and a character's hand that has let go is back at its side."""
    seen = (strip for strip in schedule.strips if strip.workspace.performer.mobility and not strip.builder.grasps)
    return max(schedule.end, blocked_until(schedule), *(strip.end + HAND_DROPS / strip.speed for strip in seen))


def shot_seconds(schedule: Schedule, request: Request) -> float:
    """Return the time until the last activity ends, or a walker or a keyed object stops carrying a prop on."""
    if (seconds := request.seconds or natural_seconds(schedule)) > LONGEST_SECONDS:
        raise HandfulError(f"That would take {seconds:.0f} seconds, and the limit is {LONGEST_SECONDS:.0f}.")
    if request.seconds or request.path:
        return max(round(seconds * request.fps), 1) / request.fps
    scene = schedule.scene
    for hand in schedule.held:
        if (motion := scene.performers[hand.performer].motion) and schedule.strips_of(hand):
            end = min(motion.shot_seconds, motion.times[-1])
            seconds = max(seconds, end * motion.walks(schedule.end, end, scene.scale_of(hand.performer)))
    carriers = (support for prop, support, _, until in schedule.cargo if until > seconds and schedule.strips_of(prop))
    return min(max((seconds, *map(scene.keyed_until, carriers))), LONGEST_SECONDS)
