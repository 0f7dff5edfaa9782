"""Letting a prop fly, and catching it: whether a step did its job."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..arrays import Array, length, transform
from ..motion.timeline import Flight
from ..scene.hits import hits, lies_in
from ..scene.mouths import mouth_of
from ..scene.obstacles import box_around
from .step_frames import StepFrames

POINTS = 60  # about so many of the prop's outline stand for it
CLOSED_WITHIN = 0.25  # seconds after a prop arrives by which a hand has it, under the Earth's gravity
IN_A_BODY = 0.005  # metres, for a hand of real size
SUNK = 0.004  # likewise, of a flying prop's surface beyond another
STILL = 0.002  # likewise, of its move in the last frame of its flight


def misses(frames: StepFrames) -> Iterator[str]:
    """Yield a phrase for each goal that the step misses."""
    timed, motion = frames.timed, frames.motion
    if timed.step.action == "catch":
        holds = (each for each in motion.holdings if each.prop is timed.prop and each.hand.performer == timed.performer)
        if not any(each.start <= timed.end < each.end for each in holds):
            yield f"{frames.name} is not caught"
        return
    flights = (flight for prop, flight in motion.flights if prop is timed.prop)
    flight = next((each for each in flights if timed.start <= each.start <= timed.end), None)
    if flight is None:
        yield f"{frames.name} is not let go"
        return
    first, last = np.searchsorted(motion.times, [flight.start, flight.end])
    flying = np.arange(max(first - 1, 0), min(last + 1, len(motion.times)))
    outline = frames.shape.outline[:: len(frames.shape.outline) // POINTS + 1]
    placed = motion.poses[timed.prop][flying] @ np.linalg.inv(timed.prop.to_own(frames.scale))
    points = transform(placed, outline)
    yield from _collisions(frames, flying, points, flight)
    is_caught = timed.step.recipient is not None or any(
        each.prop is timed.prop and 0 <= each.start - flight.end < CLOSED_WITHIN for each in motion.holdings
    )
    if timed.step.target:
        yield from _at_target(frames, flying, points, timed.step.into)
    if not is_caught and length(points[-1] - points[-2]).max() > STILL * frames.scale:
        yield f"{frames.name} does not come to rest"


def _collisions(frames: StepFrames, flying: Array, points: Array, flight: Flight) -> Iterator[str]:
    """Yield what a prop with (T, N, 3) points passes through. An impact is no fault, nor is an unseen body."""
    scene, motion, prop = frames.scene, frames.motion, frames.timed.prop
    middles = points.mean(axis=1, keepdims=True)
    offsets = points - middles
    inner = middles + offsets * np.maximum(1 - SUNK * frames.scale / length(offsets), 0)[..., None]
    world = (scene.still(box_around(points)) + scene.movable(motion.poses, [prop, *prop.pieces])).at(flying)
    # Until it lands its middle goes straight enough from frame to frame; after that, a rim may lie between two.
    free = int((motion.times[flying] <= flight.lands).sum())
    for crossing in world.at(slice(free)).swept(middles[:free]) if free > 1 else ():
        yield f"{frames.name} passes through '{world.names[crossing.owners[0]]}'"
    seen = [key for key, performer in scene.performers.items() if performer.is_seen]
    if bodies := scene.bodies(motion.times[flying], seen):
        depths, owners = bodies.overlap(inner, 0.0)
        if depths.max() > IN_A_BODY * frames.scale:
            yield f"{frames.name} flies into {bodies.names[owners[depths.argmax()]]}"


def _at_target(frames: StepFrames, flying: Array, points: Array, ends_inside: bool) -> Iterator[str]:
    target, name = frames.target, f"'{frames.timed.step.target}'"
    poses = frames.motion.poses[target.prop][flying] if target.prop else np.eye(4)[None]
    if ends_inside:
        if not lies_in(target.surface, poses[-1], mouth_of(target.surface, poses[-1]), points[-1], frames.scale):
            yield f"{frames.name} does not end in {name}"
    elif not hits(target.surface, transform(np.linalg.inv(poses), points), frames.scale):
        yield f"{frames.name} misses {name}"
