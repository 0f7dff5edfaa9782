"""A call leaves its large working data to no later garbage collection, which may not come for gigabytes."""

import gc

import pytest
import trimesh
from engine_shapes import box, can, standing

import handful
from handful.engine.grasp.surroundings import CachedDistance
from handful.engine.plan.workspace import Workspace
from handful.engine.scene.prop import Prop


def working_data():
    return [each for each in gc.get_objects() if type(each) in (CachedDistance, Workspace, Prop)]


@pytest.mark.parametrize("source", ["auto", "scripted"])
def test_a_shot_frees_its_props_workspaces_and_distance_grids(source):
    meshes = {"Can": standing(can(), (-0.15, 0, 0)), "Box": box(0.12, 0.12, 0.04, at=(0.1, 0, 0))}
    gc.collect()
    before = len(working_data())
    gc.disable()
    try:
        handful.animate(trimesh.Scene(meshes), "shake the can, put it on the box, then lift the can", source=source)
        assert len(working_data()) == before
    finally:
        gc.enable()
