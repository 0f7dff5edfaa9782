"""Assemblies in Blender, and clips made by hand that work them, so that baking is tested apart from the engine."""

from dataclasses import replace

import bpy
import numpy as np
from harness.jointed.objects import add_assembly
from harness.jointed.procedural import assembly
from small_scenes import choose, make_clip, read

from handful.addon.bake.take import bake
from handful.addon.curves import curves_of
from handful.engine.arrays import length, transform
from handful.engine.clip import PartTrack

FRAMES = 13


def add_kind(kind, seed=0, **options):
    """Return the objects by name, and the true joints."""
    subject = assembly(kind, seed, **{"yaw": 0.4, "origins": "joint", "named": True, "opened": 0, **options})
    return add_assembly(subject), {piece.name: piece.joint for piece in subject.pieces}


def joint_of(name, *selection):
    if selection:
        choose(*selection)
    return next(piece.joint for piece in read("open it").subject.pieces if piece.name == name)


def work(name, share=1.0, job=None):
    """Bake a clip in which a part goes to a share of the way from shut to open. Returns its last (4, 4) motion."""
    job = job or read("open it", keys="sparse")
    joint = next(piece.joint for piece in job.subject.pieces if piece.name == name)
    goal = joint.shut + share * (joint.opened - joint.shut)
    motion = joint.motion(goal * (1 - np.cos(np.linspace(0, np.pi, FRAMES))) / 2)
    bake(bpy.context, job, replace(make_clip(job, FRAMES, lets_go=True, turn=1), parts=(PartTrack(name, motion),)))
    return motion


def surface(obj):
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return transform(np.array(evaluated.matrix_world), np.array([vertex.co for vertex in evaluated.data.vertices]))


def assert_works(name, moving, still=(), chosen=slice(None)):
    """Open a part, and see that at every frame some objects go with it and the others stay."""
    scene = bpy.context.scene
    start, unit = scene.frame_current, scene.unit_settings.scale_length
    before = {obj: unit * surface(obj) for obj in (*moving, *still)}
    motion = work(name)
    for frame, matrix in enumerate(motion, start):
        scene.frame_set(frame)
        for obj, points in before.items():
            expected = points.copy()
            if obj in moving:
                expected[chosen] = transform(matrix, points[chosen])
            assert length(unit * surface(obj) - expected).max() < 0.0005, (obj.name, frame)


def channels(obj):
    return sorted((curve.data_path, curve.array_index) for curve in curves_of(obj))


def hang(obj, parent, bone=""):
    bpy.context.view_layer.update()
    world = obj.matrix_world.copy()
    obj.parent, obj.parent_type, obj.parent_bone = parent, "BONE" if bone else "OBJECT", bone
    bpy.context.view_layer.update()
    obj.matrix_world = world
    bpy.context.view_layer.update()
