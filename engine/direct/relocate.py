"""A clip for things that have been moved: the same performance, bent to where they now are."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..arrays import Array, length, rigid, transform
from ..clip import Clip, Phase
from ..errors import HandfulError
from ..language.plan import Plan
from ..plan.actions import ACTIONS
from ..plan.activities import SETTING_DOWN
from ..scene.scene import Scene
from .channels import centres_of
from .displace import LETS_GO, Cargo, displaced, offset_between, plateau, rest_at
from .revision import Revision

ABOVE_ITS_PLACE = ("lift", "hold", "grab", "steady")  # actions that happen where the prop stood
FURTHEST, FURTHEST_TURN = 0.16, np.radians(35)  # for a real hand, beyond which the steps are drawn again
SHORTEST_BEND = 0.35  # seconds
AT_THE_TARGET = 0.03  # metres further from its target than a prop ever comes, within which it is at work there
SAME_PLACE, SAME_SHAPE = 1e-5, 1e-3  # metres
PLACE_POINTS = 8


def places_of(scene: Scene, names: list[str]) -> dict[str, Array]:
    """Return `Clip.places` for some props and targets."""
    vertices = {name: target.mesh.vertices for name, target in scene.targets.items()}
    vertices |= {prop.name: prop.vertices for prop in scene.props if prop.name in names}
    finite = {name: points[np.isfinite(points).all(axis=1)] for name, points in vertices.items()}
    return {name: each[np.linspace(0, len(each) - 1, PLACE_POINTS).astype(int)] for name, each in finite.items()}


def moves_since(clip: Clip, scene: Scene) -> dict[str, Array]:
    """Return the (4, 4) motion of each of a clip's things that the scene has elsewhere."""
    moves = {}
    for name, new in places_of(scene, list(clip.places)).items():
        if name not in clip.places or length(new - (old := clip.places[name])).max() < SAME_PLACE:
            continue
        left, _, right = np.linalg.svd((new - new.mean(axis=0)).T @ (old - old.mean(axis=0)))
        turn = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
        moves[name] = rigid(turn, new.mean(axis=0) - turn @ old.mean(axis=0))
        if length(transform(moves[name], old) - new).max() > SAME_SHAPE:
            raise HandfulError(f"'{name}' has changed its shape or size since the clip was made, so generate it again.")
    return moves


def rebased(clip: Clip, moves: Mapping[str, Array]) -> Clip:
    """Return the same frames, with each part's motion measured from where it now stands."""
    backs = {part: np.linalg.inv(moves.get(part.piece_of or part.name, np.eye(4))) for part in clip.parts}
    return replace(clip, parts=tuple(replace(part, motion=part.motion @ back) for part, back in backs.items()))


def is_far(clip: Clip, move: Array, centre: Array) -> bool:
    """Return whether a (4, 4) move of a thing at a (3,) place is too much to bend a performance to."""
    pose = rigid(np.eye(3), centre)
    shift, turn = length(offset_between(pose, move @ pose).reshape(2, 3))
    return bool(shift > FURTHEST * clip.hands[0].model.scale or turn > FURTHEST_TURN)


def resting_elsewhere(clip: Clip, name: str, move: Array, frame: int, cargo: Cargo = (), stays: float = 0) -> Revision:
    """Return the clip with a part moved by a (4, 4) motion where it rests at a frame, and at least until a time.

    The carries before and after make up for it.
    """
    motion, times = next(p.motion for p in clip.parts if p.name == name), np.arange(clip.frame_count) / clip.fps
    rest, pose = rest_at(clip, name, frame), motion[frame] @ rigid(np.eye(3), centres_of(clip)[name])
    arrives = times[rest.start] if rest.start else -np.inf
    leaves = max(times[rest.stop - 1] if rest.stop < len(times) else np.inf, stays)
    shares = _shares(clip, name, arrives, leaves)
    return displaced(clip, name, shares[:, None] * offset_between(pose, move @ pose), cargo)


def _shares(clip: Clip, name: str, arrives: float, leaves: float) -> Array:
    """Return the (T,) shares of an offset that a part has in full between two times, and not at its beats beside."""
    beats = [beat for beat in clip.beats if beat.part == name]
    before = [b.time for b in beats if b.time < arrives and (b.kind == "lift" or b.time < arrives - SHORTEST_BEND)]
    after = [b.time for b in beats if b.time > leaves and (b.kind == "land" or b.time > leaves + SHORTEST_BEND)]
    sets_off = max(max(before, default=0.0), arrives - 2 * LETS_GO) if arrives > -np.inf else -np.inf
    returns = min(min(after, default=np.inf), leaves + 2 * LETS_GO)
    return plateau(np.arange(clip.frame_count) / clip.fps, sets_off, arrives, leaves, returns)


def relocated(clip: Clip, scene: Scene, plan: Plan, moves: Mapping[str, Array], cargo: Cargo) -> Revision:
    """Return a rebased clip, bent to some (4, 4) moves of its props and targets."""
    revision, parts = Revision.of(clip), {part.name: part for part in clip.parts if not part.piece_of}
    riding = {upper for upper, lower, since, _ in cargo if not since and lower in moves and lower in parts}
    for name in (name for name in moves if name in parts and name not in riding):
        own = [phase for phase in clip.phases if phase.part == name]
        leaving = (phase.onset for phase in own if phase.target or phase.action not in ABOVE_ITS_PLACE)
        is_fixed = all(ACTIONS[phase.action].family in ("joint", "touch") for phase in own)
        stays = np.inf if is_fixed else next(leaving, np.inf)
        revision = revision.then(resting_elsewhere(revision.clip, name, moves[name], 0, cargo, stays))
        for phase in (phase for phase in own if any(s.back and s.number == phase.step for s in plan.steps)):
            landed = min(round(phase.end * clip.fps), clip.frame_count - 1)
            if phase.action in SETTING_DOWN and not revision.changed[landed]:
                revision = revision.then(resting_elsewhere(revision.clip, name, moves[name], landed, cargo))
    for phase in (phase for phase in clip.phases if phase.target in moves and phase.target in scene.targets):
        revision = revision.then(_aimed_anew(revision.clip, clip, phase, scene, moves[phase.target], cargo))
    return revision


def _aimed_anew(clip: Clip, before: Clip, phase: Phase, scene: Scene, move: Array, cargo: Cargo) -> Revision:
    """Return the clip with a phase's prop brought to its moved target."""
    motions, old_motions = ({part.name: part.motion for part in each.parts} for each in (clip, before))
    frames = np.arange(int(phase.start * clip.fps), min(int(phase.end * clip.fps) + 1, clip.frame_count))
    if phase.part not in motions or any(each[:2] == (phase.part, phase.target) for each in cargo if each[1] in motions):
        return Revision.of(clip)  # it has gone along with its support
    still = np.tile(np.linalg.inv(move), (clip.frame_count, 1, 1))
    old = old_motions.get(phase.target, still)
    moved = motions.get(phase.target, still @ move) @ np.linalg.inv(old)
    if phase.action in SETTING_DOWN:
        return resting_elsewhere(clip, phase.part, moved[frames[-1]], frames[-1], cargo)
    prop, mesh = next(each for each in scene.props if each.name == phase.part), scene.targets[phase.target].mesh
    local = transform(
        np.linalg.inv(old[frames]) @ old_motions[phase.part][frames], prop.vertices[:: len(prop.vertices) // 50 + 1]
    )
    gaps = length(local - np.clip(local, mesh.vertices.min(axis=0), mesh.vertices.max(axis=0))).min(axis=1)
    arrivals = (b.time for b in clip.beats if (b.step, b.part, b.kind) == (phase.step, phase.part, "arrive"))
    near = frames[gaps < gaps.min() + AT_THE_TARGET]
    arrives = min(
        max((time for time in arrivals if time * clip.fps < near[-1]), default=np.inf), near[len(near) // 4] / clip.fps
    )
    middle = transform(old[near[0]], mesh.vertices.mean(axis=0, keepdims=True))
    shift = (transform(moved[near[0]], middle) - middle)[0]
    shares = _shares(clip, phase.part, arrives, near[-1] / clip.fps if near[-1] < clip.frame_count - 1 else np.inf)
    return displaced(clip, phase.part, shares[:, None] * np.r_[shift, 0, 0, 0], cargo)
