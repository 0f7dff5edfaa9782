"""What a request gives in place of something that would be generated: a grasp, or the prop's path."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import Array, length
from ...errors import HandfulError
from ...grasp.search import Grasp
from ...grasp.snap import snap_grasp
from ...grasp.stability import NO_CONTACTS
from ...grasp.surroundings import OPEN_AIR
from ...hand.joints import Posture, linkage_of
from ...hand.probes import HandBody
from ...hand.skeleton import Side
from ...plan.workspace import Workspace, workspace_in
from ...request import HandPose, PropPath, Request
from ...scene.mesh import Subject
from ...scene.scene import Scene
from ...scene.standing import TURNS
from .keyed_flights import KeyedPath
from .prop_path import RELEASE_SECONDS, moving_hold

MOST_DISCOMFORT = 1.5  # of a given grasp, over which the performer steps round the prop
TURN_COST = 0.3  # in discomfort, of each radian that it steps round
FOLLOWS_THROUGH = 0.5  # seconds more that a hand needs after a throw
UNDER_A_CATCH = 0.2  # metres of room for a hand


def _posture_of(workspace: Workspace, body: HandBody, hand: HandPose) -> Posture:
    """Return a hand of the user's space as a batch of one posture in the workspace."""
    return linkage_of(body.model).from_pose(hand.pose, (hand.wrist_position - workspace.origin) / workspace.scale)[None]


def given_grasps(workspace: Workspace, bodies: dict[Side, HandBody], request: Request) -> dict[Side, Grasp]:
    """Return the request's grasps, each snapped to the prop, or raise if one is too far from it.

    A valid grasp stays as it is, even if there is room for it only once the prop is lifted.
    """
    grasps: dict[Side, Grasp] = {}
    for hand in request.grasp:
        body, rng = bodies[hand.side], np.random.default_rng(0)
        posture, helping = _posture_of(workspace, body, hand), sum((g.contacts for g in grasps.values()), NO_CONTACTS)
        last = len(grasps) + 1 == len(request.grasp)
        for surroundings in (OPEN_AIR, workspace.around(np.eye(4))):
            grasp = snap_grasp(workspace.prop, body, posture, surroundings, rng, helping, bears_weight=last)
            if grasp and np.array_equal(grasp.posture.position, posture.position):
                break
        if grasp is None:
            raise HandfulError(f"No sound grasp is near the {hand.side} hand's pose, so move it nearer to the prop.")
        grasps[hand.side] = grasp
    return grasps


def behind_the_hands(scene: Scene, request: Request) -> Scene:
    """Return the scene with its default performer moved round the prop, to where the given grasp is comfortable."""
    workspace = workspace_in(scene, scene.named[None])
    place = _easiest_place(workspace, given_grasps(workspace, scene.hands, request))
    if place is workspace:
        return scene
    return replace(scene, performers=scene.performers | {"": place.performer.moved(np.linalg.inv(workspace.from_user))})


def _easiest_place(workspace: Workspace, grasps: dict[Side, Grasp]) -> Workspace:
    """Return the workspace with the performer where the grasps cost least, or itself if they are comfortable."""
    performer, centre = workspace.performer, workspace.prop.centroid

    def stepped(turn: float) -> Workspace:
        moved = replace(performer, heading=performer.heading + turn)
        position = centre + moved.rotation @ performer.rotation.T @ (performer.position - centre)
        return replace(workspace, performer=replace(moved, position=position))

    def discomfort(place: Workspace) -> float:
        return max(place.arm(side).discomfort(g.posture.rotation, g.posture.position)[0] for side, g in grasps.items())

    if discomfort(workspace) < MOST_DISCOMFORT:
        return workspace

    def cost(place: Workspace) -> float:
        return discomfort(place) + TURN_COST * abs(place.performer.heading - performer.heading)

    best = min(map(stepped, TURNS), key=cost)
    if not workspace.scenery or best.site(workspace.home).standpoint() is best.performer:
        return best
    standpoints = workspace.site(workspace.home).standpoints()
    return min((replace(workspace, performer=other) for other in standpoints), key=cost, default=workspace)


def _extremes(vertices: Array) -> Array:
    """Return the (K, 3) vertices that are outermost in any of many directions, straight down among them."""
    directions = np.r_[np.eye(3), -np.eye(3), np.random.default_rng(0).normal(size=(250, 3))]
    few = np.r_[vertices[:: len(vertices) // 20_000 + 1], vertices[vertices.argmin(axis=0)]]
    return few[np.unique((few @ directions.T).argmax(axis=0))]


def with_whole_path(subject: Subject, request: Request, catches: bool = False) -> Request:
    """Return the request with its path completed: the holds, time to let go, and a table under its lowest point.

    With `catches`, the prompt says that the prop arrives from elsewhere.
    """
    assert request.path
    corners = _extremes(subject.whole.vertices)
    motion = np.asarray(request.path.motion, float)
    holds = request.path.holds or (moving_hold(motion, corners, request.fps),)
    path = KeyedPath(motion, corners, request.fps, float(length(np.array(request.stage.physics.gravity))))
    if request.path.frees_flights or not request.path.holds:
        performer = request.stage.performer
        holds = path.holds(holds[0], performer.landmark("chest") if performer else None, catches)
    if (release := holds[-1][1]) is not None:
        seconds = RELEASE_SECONDS + FOLLOWS_THROUGH * path.flies_at(release)
        frames = np.arange(max(len(motion), release + int(np.ceil(seconds * request.fps)) + 1))
        motion = motion[np.minimum(frames, len(motion) - 1)]
    lowest, table = float((motion[:, 2, :3] @ corners.T + motion[:, 2, 3:]).min()), request.stage.table_height
    if holds[0][0] and path.flies_at(holds[0][0]) and holds[-1][1] is None:  # nothing ever bears it but the hand
        lowest -= UNDER_A_CATCH
    stage = replace(request.stage, table_height=lowest if table is None else min(lowest, table))
    return replace(request, path=PropPath(motion, holds), stage=stage, home=motion[holds[0][0]])
