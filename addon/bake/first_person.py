"""First-person arms: the bundled body's arms alone, as a character that hangs under a camera."""

from __future__ import annotations

from collections import Counter
from functools import partial
from itertools import pairwise
from typing import Literal

import bpy
import numpy as np
from mathutils import Matrix

from ...engine.arrays import UP, Array, frame, length, rigid, transform, unit
from ...engine.body.arm_ik import arm_motions
from ...engine.body.bones import inverse, rotation_of
from ...engine.body.hand import plain_hand
from ...engine.body.physique import measure_physique
from ...engine.body.turns import across
from ...engine.errors import HandfulError
from ...engine.hand.joints import RELAXED, Posture
from ...engine.hand.orientation import oriented
from ...engine.scene.performer import Performer
from .. import names
from ..character.mappings import character_of, read_anatomy
from ..scene.performer import Footing, find_footing
from ..scene.prop import find_prop, selected_objects
from ..scene.survey import Survey
from ..scene.units import metres_per_unit, rescaled
from ..scene.view import read_view, sees_any_of
from .collection import add_object
from .figure import Body, add_figure, load_body
from .transaction import Transaction

CameraChoice = Literal["AUTO", "SCENE", "NEW"]

NAME, CAMERA_NAME = "Arms", "First-Person Camera"
ROOT, BACK = "root", "spine"  # bones that bend no skin. The shoulders lean on the second
OWN_WEIGHT = 0.6  # the share of a vertex's weight that an arm must have for it to be kept
# Metres down the upper arm from its joint: where it is cut, the rings that close it with their radii, and their top.
CUT_AT, DOME, TOP = 0.085, ((0.035, 0.053), (0.0, 0.05), (-0.025, 0.04), (-0.042, 0.022)), -0.048
# Metres, for an adult.
EYES_ABOVE, EYES_BEFORE = 0.5, 0.38  # from the foot of a prop to a new camera, and from its middle
AT_HAND = 0.85  # from a camera to a prop that it can work on
NEAR_CLIP = 0.02
LENS = 17.0  # millimetres, which see 93 degrees across
PITCH = np.radians(38)  # below the level, of a new camera
# The ready pose, as (outwards, forwards, up): the wrist from the eyes, and the ways of the fingers, palm and elbow.
WRIST, FINGERS, PALM, ELBOW = np.array([(0.22, 0.19, -0.38), (-0.25, 1, 0.15), (-0.75, 0, -0.65), (5, -2, -10)])


def add_first_person(
    context: bpy.types.Context, transaction: Transaction, choice: CameraChoice = "AUTO", at: Performer | None = None
) -> bpy.types.Object:
    """Add the arms, and return their armature. Their eyes are at the camera, which becomes the scene's.

    A new camera looks at the selected prop from the side of the performer `at`, by default the prop's unseen one.
    """
    scene, per_unit = context.scene, metres_per_unit(context.scene)
    for obj in [obj for obj in context.view_layer.objects.selected if obj.type in ("CAMERA", "LIGHT")]:  # and no prop
        obj.select_set(False)
        transaction.on_failure(partial(obj.select_set, True))
    context.view_layer.update()
    footing, box = find_footing(context, at), _selected_box(context)
    camera = scene.camera if choice == "SCENE" or (choice == "AUTO" and _frames(scene, box, footing.size)) else None
    if choice == "SCENE" and (camera is None or camera.type != "CAMERA"):
        raise HandfulError("The scene has no camera, so add one, or choose New Camera.")
    camera = camera or _add_camera(context, transaction, footing, box)
    context.view_layer.update()
    pose = read_view(scene, camera).pose
    ahead = pose[:3, 1] * pose[2, 2] - pose[:3, 2]  # of one that looks straight down, the top of its picture
    heading = float(np.arctan2(ahead[0], -ahead[1]))

    arms = add_figure(context, transaction, Footing(np.zeros(3)), NAME, arms_alone(load_body()))
    arms[names.FIRST_PERSON] = True
    for name in (ROOT, BACK):
        arms.data.bones[name].use_deform = False
    context.view_layer.update()
    eyes = _pose_ready(scene, arms)
    turn = footing.size * Performer(np.zeros(3), heading).rotation
    arms.parent, arms.matrix_parent_inverse = camera, camera.matrix_world.inverted()
    arms.matrix_basis = Matrix(rigid(turn, pose[:3, 3] / per_unit - turn @ eyes))
    transaction.set(scene, "camera", camera)
    context.view_layer.update()
    return arms


def arms_alone(body: Body) -> Body:
    """Return the body with only its arms, each closed at the shoulder, on one bone for the back."""
    bones, parents = body["bones"].tolist(), dict(zip(body["bones"].tolist(), body["parents"].tolist()))

    def lineage(bone: str) -> list[str]:
        return [bone, *lineage(parents[bone])] if bone else []

    shares, vertices = body["weights"] / body["weights"].sum(axis=0), body["vertices"]
    quads, paints = list[Array](), list[Array]()
    weights = np.zeros_like(shares)
    for suffix in (".L", ".R"):
        top, own = bones.index(f"upper_arm{suffix}"), np.array([f"upper_arm{suffix}" in lineage(b) for b in bones])
        joint, axis = body["heads"][top], unit(body["tails"][top] - body["heads"][top])
        is_arm = (shares[own].sum(axis=0) > OWN_WEIGHT) & ((body["vertices"] - joint) @ axis > CUT_AT)
        is_kept = is_arm[body["quads"]].all(axis=1)
        kept, used = body["quads"][is_kept], np.unique(body["quads"][is_kept])
        weights[np.ix_(own, used)] = shares[np.ix_(own, used)]
        weights[top, used] += shares[np.ix_(~own, used)].sum(axis=0)
        points, dome = _dome(vertices, np.array(_cut_edges(kept, body["quads"][~is_kept])), joint, axis)
        vertices, quads = np.r_[vertices, points], [*quads, kept, dome]
        weights = np.c_[weights, np.tile(np.arange(len(bones))[:, None] == top, len(points))]
        paints += [body["paints"][is_kept], np.full(len(dome), body["paint_names"].tolist().index("Shirt"))]
    used, faces = np.unique(np.concatenate(quads), return_inverse=True)
    paints_used, own_paints = np.unique(np.concatenate(paints), return_inverse=True)

    limbs = [number for number, bone in enumerate(bones) if any(each.startswith("clavicle") for each in lineage(bone))]
    waist, chest = bones.index("spine_01"), bones.index("chest")
    rows = [bones.index("pelvis"), waist, *limbs]
    tails = body["tails"][rows]
    tails[1] = body["tails"][chest]
    return {
        "vertices": vertices[used],
        "quads": faces.reshape(-1, 4),
        "paints": own_paints,
        "paint_names": body["paint_names"][paints_used],
        "weights": weights[np.ix_(rows, used)],
        "bones": np.array([ROOT, BACK, *body["bones"][limbs]]),
        "parents": np.array(["", ROOT, *(BACK if each == "chest" else each for each in body["parents"][limbs])]),
        "heads": body["heads"][rows],
        "tails": tails,
        "fronts": body["fronts"][rows],
    }


def _dome(vertices: Array, rim: Array, joint: Array, axis: Array) -> tuple[Array, Array]:
    """Return the (N, 3) vertices to add, and the (F, 4) faces, that close an arm from its (E, 2) last edges."""
    ring, edges = np.unique(rim, return_inverse=True)
    outwards, (first, second) = unit(across(vertices[ring] - joint, axis)), edges.reshape(-1, 2).T
    points = np.concatenate(
        [*(joint + along * axis + radius * outwards for along, radius in DOME), [joint + TOP * axis]]
    )
    added = len(vertices) + np.minimum(np.arange((len(DOME) + 1) * len(ring)), len(points) - 1)
    rows = np.r_[ring, added].reshape(-1, len(ring))
    return points, np.concatenate([np.c_[a[second], a[first], b[first], b[second]] for a, b in pairwise(rows)])


def _cut_edges(kept: Array, dropped: Array) -> list[tuple[int, int]]:
    """Return the edges, as the kept one of them runs, between two sets of (F, 4) faces."""

    def edges(quads: Array) -> Counter[tuple[int, int]]:
        return Counter(zip(quads.ravel().tolist(), np.roll(quads, -1, axis=1).ravel().tolist()))

    beyond = edges(dropped)
    return [(first, second) for first, second in edges(kept) if first != second and (second, first) in beyond]


def _selected_box(context: bpy.types.Context) -> Array | None:
    """Return the (2, 3) box of the selected prop in metres, if there is one."""
    if not (selection := [obj for obj in selected_objects(context) if not character_of(context.scene, obj)]):
        return None
    survey = Survey(context)
    return survey.box(find_prop(survey, selection).pieces) * metres_per_unit(context.scene)


def _frames(scene: bpy.types.Scene, box: Array | None, size: float) -> bool:
    """Return whether the scene's camera suits: it has no arms yet, and sees any selected prop from near by."""
    camera = scene.camera
    if not camera or camera.type != "CAMERA" or camera.data.type != "PERSP" or names.role(camera):
        return False
    if any(names.FIRST_PERSON in child for child in camera.children):
        return False
    view = read_view(scene, camera)
    eye = view.pose[:3, 3]
    return box is None or (sees_any_of(view, box) and bool(length(np.clip(eye, *box) - eye) < AT_HAND * size))


def _add_camera(
    context: bpy.types.Context, transaction: Transaction, footing: Footing, box: Array | None
) -> bpy.types.Object:
    """Add a camera that looks down at a (2, 3) box, or else at the 3D cursor."""
    per_unit, body = metres_per_unit(context.scene), Performer(np.zeros(3), footing.heading)
    box = np.array([footing.floor] * 2) if box is None else box
    foot = np.r_[box.mean(axis=0)[:2], box[0, 2]]
    eye = foot + footing.size * (EYES_ABOVE * UP - EYES_BEFORE * body.forward)
    gaze = np.cos(PITCH) * body.forward - np.sin(PITCH) * UP
    data = transaction.created(bpy.data.cameras.new(CAMERA_NAME))
    data.lens, data.clip_start = LENS, NEAR_CLIP * footing.size / per_unit
    data.display_size = EYES_BEFORE / 2 * footing.size / per_unit
    camera = add_object(context, transaction, CAMERA_NAME, data, None)
    axes = frame(-gaze, body.outward("right"))[:, [1, 2, 0]]
    camera.matrix_basis = Matrix(rescaled(rigid(axes, eye), 1 / per_unit))
    return camera


def _pose_ready(scene: bpy.types.Scene, arms: bpy.types.Object) -> Array:
    """Pose the arms before the body, with the fingers at ease. Return the (3,) place of the eyes in their space."""
    anatomy = read_anatomy(scene, arms)
    eyes = transform(anatomy.body_space, measure_physique(anatomy, None).face["eyes"][None])
    poses = {name: bone.rest[None] for name, bone in anatomy.skeleton.bones.items()}
    for side, limb in anatomy.limbs.items():
        axes, bones = anatomy.axes * [1 if side == "left" else -1, -1, 1], limb.bones
        hand, rotation = plain_hand(anatomy.skeleton, bones, side), oriented(side, axes @ FINGERS, axes @ PALM)[None]
        turn = rotation @ hand.rests[0] @ inverse(rotation_of(poses[bones.hand]))
        wrist = eyes + anatomy.size * axes @ WRIST
        poses = anatomy.moved(poses, arm_motions(anatomy, limb, poses, wrist, turn, axes @ ELBOW))
        poses |= hand.poses(Posture(rotation, poses[bones.hand][:, :3, 3], RELAXED[None]))
    for name, bone in anatomy.skeleton.bones.items():
        if bone.parent:
            carried = anatomy.carrying(poses, bone.parent) @ bone.rest
            turn = inverse(rotation_of(carried)) @ rotation_of(poses[name])
            arms.pose.bones[name].rotation_quaternion = Matrix(turn[0]).to_quaternion()
    return eyes[0]
