"""Small scenes, and clips made by hand, so that baking is tested apart from the engine."""

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from handful.addon import generate, names
from handful.addon.bake.take import bake
from handful.addon.curves import curves_of, key_points
from handful.addon.takes import store
from handful.engine.arrays import rigid, transform
from handful.engine.clip import Check, Clip, Contact, HandTrack, Marker, PartTrack
from handful.engine.hand.model import bundled_hand
from handful.engine.request import Request
from handful.engine.scene.performer import EASY_REACH, Performer
from handful.engine.scene.stage import Stage

CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T - 0.5
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def add(name, data=None, select=False, **attributes):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    for attribute, value in attributes.items():
        setattr(obj, attribute, value)
    if select:
        choose(obj)
    return obj


def box(name="Box", size=(0.06, 0.08, 0.1), centre=(0, 0, 0.05), **attributes):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(CORNERS * size + centre, [], SIDES)
    return add(name, mesh, **attributes)


def wire_figure(location=(0, EASY_REACH, 0)):
    """The performer of a file that an earlier release saved."""
    curve = bpy.data.curves.new("Performer", "CURVE")
    curve.splines.new("POLY").points.add(1)
    figure = add("Performer", curve, location=location, hide_render=True)
    figure[names.ROLE] = "performer"
    return figure


def choose(*objects):
    """Select only these; the first is active."""
    layer = bpy.context.view_layer
    layer.update()
    for obj in layer.objects:
        obj.select_set(obj in objects)
    layer.objects.active = objects[0] if objects else None


def key(obj, path, frames_and_values):
    for frame, value in frames_and_values.items():
        setattr(obj, path, value)
        obj.keyframe_insert(path, frame=frame)


def swing(job, frames, turn):
    """(T, 4, 4): up and round, about the prop's middle."""
    share = np.clip(np.linspace(-0.25, 1, frames), 0, 1)[:, None]
    middle = np.concatenate([piece.vertices for piece in job.subject.pieces]).mean(axis=0)
    rotations = Rotation.from_rotvec(share * turn * np.array([0.48, 0.6, 0.64])).as_matrix()
    return rigid(rotations, middle - rotations @ middle + share * [0.02 * job.request.seed, 0.1, 0.2])


def make_clip(job, frames=21, sides=("right",), turn=7.0, parted=None, lets_go=False):
    request, time = job.request, np.linspace(0, 1, frames)[:, None, None]
    motion, hands = swing(job, frames, turn), []
    starts = {start.side: start for start in request.starts}
    for side in sides:
        change = np.random.default_rng(request.seed).uniform(-0.7, 0.7, (16, 3))
        change[0] = turn * np.array([0.6, 0, 0.8])
        start = starts.get(side)
        pose = (start.pose if start else np.full((16, 3), 0.1)) + time * change
        wrist = (start.wrist_position if start else np.array([0.1, 0.3, 0.1])) * (1 - time[:, 0])
        wrist = wrist + time[:, 0] * transform(motion[-1], job.subject.pieces[0].vertices[:1])
        first = 0 if start and start.holding == "this prop" else 4
        contact = Contact(first, frames - (4 if lets_go else 1), "large wrap")
        hands.append(HandTrack(bundled_hand(side).scaled(request.scale or request.hand_size), pose, wrist, (contact,)))
    parts = [PartTrack(job.subject.name, motion)]
    if parted:
        parts.append(PartTrack(parted, swing(job, frames, -turn), job.subject.name))
    table = 0.0 if request.stage.table_height is None else request.stage.table_height
    stage = Stage(table, request.stage.mid_air, request.stage.performer or Performer(np.array([0, 0.44, 0]), 0.1))
    markers = (Marker("contact", 4), Marker("lift", frames - 6))
    check = Check({"depth_mm": 0.4})
    return Clip(
        request.prompt, request.seed, "scripted", request.fps, tuple(hands), tuple(parts), markers, check, stage
    )


def read(prompt="pick it up", selected_faces="IGNORE", keys="dense", **request):
    return generate.prepare(bpy.context, Request(prompt, keys=keys, **request), selected_faces)


def on_stage(job):
    """The meshes beside the subject, by name."""
    stage = job.request.stage
    pieces = [piece for prop in stage.props for piece in prop.pieces]
    return {mesh.name: mesh for mesh in (*pieces, *stage.objects, *stage.background)}


def perform(job=None, **clip_options):
    job = job or read()
    clip = make_clip(job, **clip_options)
    bake(bpy.context, job, clip)
    return clip


def another_take(**clip_options):
    return perform(generate.prepare_another_take(bpy.context), **clip_options)


def takes():
    return store.load(bpy.context.scene)


def made(role):
    """The objects of one role that are in the shot."""
    return [obj for obj in bpy.context.scene.objects if names.role(obj) == role and not obj.hide_viewport]


def points(obj):
    """(V, 3) evaluated vertices, in world space."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    local = np.empty((len(evaluated.data.vertices), 3), np.float32)
    evaluated.data.vertices.foreach_get("co", local.ravel())
    return transform(np.array(evaluated.matrix_world), local)


def over(frames, measure):
    scene, values = bpy.context.scene, []
    playhead = scene.frame_current
    for frame in frames:
        scene.frame_set(int(frame // 1), subframe=frame % 1)
        values.append(np.array(measure()))
    scene.frame_set(playhead)
    return np.array(values)


def path(obj, frames):
    return over(frames, lambda: obj.matrix_world)


def assert_follows(obj, motion, start, before, unit=1.0):
    """The object's vertices, which were `before`, move as the clip says."""
    played = over(range(start, start + len(motion)), lambda: points(obj) * unit)
    np.testing.assert_allclose(played, transform(motion, before * unit), atol=2e-5)


def assert_hand_plays(track, start, unit=1.0):
    [skin] = [obj for obj in made("skin") if obj.parent[names.SIDE] == track.model.side]
    played = over(range(start, start + len(track.pose)), lambda: points(skin) * unit)
    np.testing.assert_allclose(played, track.vertices(), atol=2e-5)


def snapshot():
    """All that an operator which fails must leave alone."""
    scene = bpy.context.scene
    bpy.context.view_layer.update()
    kinds = ("objects", "meshes", "armatures", "actions", "materials", "collections", "scenes")
    return {
        "data": {kind: sorted(block.name for block in getattr(bpy.data, kind)) for kind in kinds},
        "time": (scene.frame_current, scene.frame_end, [(m.name, m.frame) for m in scene.timeline_markers]),
        "takes": store.stamp(scene),
        "objects": {
            obj.name: (
                np.round(obj.matrix_world, 6).tolist(),
                (obj.mode, obj.select_get(), obj.hide_viewport, len(obj.constraints), obj.animation_data is None),
                [key_points(curve).tolist() for curve in curves_of(obj)],
            )
            for obj in scene.objects
        },
    }
