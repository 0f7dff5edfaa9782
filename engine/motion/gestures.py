"""What happens at a station: strokes, pauses, presses and the other hand's help."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, rigid, transform, unit
from ..errors import DeadEnd
from ..grasp.grips import GRIPS
from ..grasp.holds import PRECISION
from ..grasp.surroundings import distance_to_spheres
from ..grasp.wish import Wish
from ..grasp.wishing import cap_wish, side_wish
from ..hand.joints import Posture
from ..hand.skeleton import FINGERS, Side, other_side
from .beats import Assist, Gesture, Pause, Press, Stroke
from .easing import ease
from .errand import Errand
from .places import oriented
from .sliding import press_path, rub_path, twist_path
from .stations import Options, performer_vector
from .strokes import profile
from .timeline import PropMove
from .two_hands import join


def _stroke(errand: Errand, station: Options, stroke: Stroke) -> None:
    performance = errand.performance
    sizes = performance.rng.uniform(0.88, 1.06, stroke.count)
    pace = performance.pace
    if stroke.count > 1:  # a rhythm varies less than a reach does, and the first stroke is a tentative one
        sizes[0], pace = 0.8, pace**0.5 * performance.rng.uniform(0.96, 1.04)

    def move(time: Array, poses: Array) -> Array:
        return station.stroke(stroke, *profile(stroke.profile, time, sizes))[0] @ poses

    # A stroke in the air can begin while the prop is still arriving.
    early = 0.0 if station.station.rests or station.station.at_target else 0.12
    performance.move_prop(move, stroke.count * stroke.seconds / pace, early, early)


def _press(errand: Errand, press: Press) -> None:
    performance, digit = errand.performance, FINGERS.index(errand.hold.presses or "index")
    seconds, start = press.seconds / performance.pace, performance.time
    for number, side in enumerate(list(performance.grasps) if press.both else [performance.lead]):
        grasp, surroundings = performance.grasps[side], performance.surroundings(side)
        path = press_path(performance.workspace.prop, performance.bodies[side], surroundings, grasp, digit)
        time = start + 0.5 * seconds * number
        for _ in range(press.count):
            performance.slide(side, path, time, seconds)
            time += seconds * (performance.rng.uniform(1.0, 1.5) if press.both else 1.0)


def _helper(errand: Errand) -> Side:
    helper = other_side(errand.performance.lead)
    if helper in errand.performance.occupied:
        raise DeadEnd(f"the {helper} hand is needed, but is holding something else")
    if helper in errand.performance.grasps:
        errand.performance.release(helper, briefly=True)
    return helper


def _joins(errand: Errand, helper: Side, wish: Wish) -> None:
    if not join(errand.performance, helper, errand.informed(wish, helper, errand.performance.pose, [])):
        raise DeadEnd("there is no room on the prop for the other hand")


def _twist(errand: Errand, twist: Assist) -> None:
    performance, helper, count = errand.performance, _helper(errand), twist.count
    prop, parts = performance.workspace.prop, performance.workspace.parts
    wish = cap_wish(prop, parts)
    _joins(errand, helper, wish)
    grasp, seconds, start = performance.grasps[helper], twist.seconds / performance.pace**0.4, performance.time
    path, angle = twist_path(
        prop, performance.bodies[helper], performance.surroundings(helper), grasp, parts.up, wish.anchor
    )
    for number in range(count):
        performance.slide(helper, path, start + number * seconds, seconds)
    if parts.cap_piece is None:
        performance.release(helper)
        return

    # The cap turns with each twist, and comes away in the fingers.
    def unscrew(time: Array, poses: Array) -> Array:
        turns = np.floor(time * count) + ease(time * count % 1, 0, 0.55)
        rotation = Rotation.from_rotvec(turns[:, None] * angle * parts.up).as_matrix()
        return poses @ rigid(rotation, wish.anchor - rotation @ wish.anchor)

    performance.timeline.piece_moves.append(PropMove(start, count * seconds, unscrew))
    performance.take_away(helper, parts.up)


def rub_wish(errand: Errand, helper: Side) -> Wish:
    """On the helper's own side of the prop, and on a lens if there is one."""
    performance = errand.performance
    prop, parts = performance.workspace.prop, performance.workspace.parts
    outward = performance.workspace.performer.outward(helper) @ performance.pose[:3, :3]
    wish = side_wish(prop, parts, replace(errand.hold, grips=PRECISION | {"palm": 0.6}, towards=None), outward)
    if (lens := parts.regions.get("lens")) is None:
        return wish
    points = prop.points[lens]
    half = points[points @ outward >= np.median(points @ outward)]
    return replace(wish, aversion=1.0 * ~lens, anchor=half.mean(axis=0), aims=())


def _rub(errand: Errand, rub: Assist) -> None:
    performance, helper = errand.performance, _helper(errand)
    prop, wish = performance.workspace.prop, rub_wish(errand, helper)
    _joins(errand, helper, wish)
    path = rub_path(prop, performance.bodies[helper], performance.surroundings(helper), performance.grasps[helper])
    for _ in range(rub.count):
        performance.slide(
            helper, path, performance.time, rub.seconds * performance.rng.uniform(0.95, 1.1) / performance.pace**0.3
        )
    performance.release(helper)


def _cup(errand: Errand, station: Options) -> None:
    """As if it held a fruit, just out of the strokes' way."""
    performance, helper = errand.performance, _helper(errand)
    workspace, body = performance.workspace, performance.bodies[helper]
    fingers, palm = (performer_vector(workspace, helper, way) for way in ((-0.35, 0.9, 0.2), (-0.55, -0.1, 0.8)))
    rotation, angles = oriented(helper, fingers, palm), GRIPS["sphere"].pose(np.array([0.55]))
    tip = transform(performance.pose, workspace.parts.tip[None])
    middle = rotation @ (body.model.joints[4] + [0, -0.045, 0])
    swept = np.linalg.inv(np.concatenate([station.extremes(share)[0] for share in (0.5, 1.1)]))
    to_hand = distance_to_spheres(*performance.load().riders)
    for distance in np.arange(0.04, 0.25, 0.012):
        posture = Posture(
            rotation[None],
            tip - middle + distance * unit(performer_vector(workspace, helper, (0.6, -0.1, -0.8))),
            angles,
        )
        centres, radii = performance.spheres(helper, posture)
        local = transform(swept, centres).reshape(-1, 3)
        if (np.minimum(workspace.prop.field(local)[0], to_hand(local)[0]) - np.tile(radii, len(swept))).min() > 0.008:
            break
    performance.move_hand(helper, posture, performance.lasting(0.8))


def perform(errand: Errand, station: Options, gesture: Gesture) -> None:
    """`station` holds the one pose that the prop is in."""
    match gesture:
        case Stroke():
            _stroke(errand, station, gesture)
        case Pause():
            errand.performance.wait(gesture.seconds)
        case Press():
            _press(errand, gesture)
        case Assist("twist"):
            _twist(errand, gesture)
        case Assist("rub"):
            _rub(errand, gesture)
        case Assist("cup"):
            _cup(errand, station)
