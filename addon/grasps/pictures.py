"""Pictures of a set of grasps, taken in a scene of their own. A picture is (height, width, 3) sRGB bytes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...engine.arrays import Array, unit
from ...engine.request import Progress
from .. import names
from ..bake.transaction import Transaction
from ..preview.camera import View, aim_from
from ..preview.encode import render_scene
from ..preview.pictures import grid
from ..preview.studio import UNPAINTED, light, plain_material
from ..scene.bones import pose_bones
from ..scene.hands import read_pose
from ..scene.rendered import as_rendered
from ..scene.units import metres_per_unit
from . import contact, record

TILE, BANNER = 240, 28  # pixels
PER_ROW = 2  # grasps
# Degrees from the wrist's side of the prop, for a right hand.
VIEWS = {"Thumb side": View(-95, 18), "Finger side": View(110, 18), "From above": View(-20, 72)}
FRAMED = 2000  # points of each mesh, which are enough to aim the camera
TEMPORARY = ("scenes", "objects", "meshes", "materials", "lights", "cameras", "worlds")
PAIR_SKEW = 40  # degrees added to the views of two hands, which would hide each other


@dataclass(frozen=True, eq=False)
class GraspStudio:
    """A scene with lights, a camera and the prop."""

    context: bpy.types.Context
    collection: bpy.types.Collection
    scene: bpy.types.Scene
    prop: list[bpy.types.Object]

    def views(self, number: int, size: int, count: int = len(VIEWS)) -> list[Array]:
        """Return square pictures of a grasp, `size` pixels wide, from the first `count` of VIEWS."""
        prop, skins = contact.read_grasp(self.context, self.collection, number)
        points = np.concatenate([mesh.vertices[:: len(mesh.vertices) // FRAMED + 1] for mesh in (prop, *skins)])
        hands = [frozen(self.context, skin) for skin in record.skins(record.rigs(self.collection, number))]
        directions = self._directions(number, (prop.vertices.min(axis=0) + prop.vertices.max(axis=0)) / 2)
        return [self._render([*self.prop, *hands], way, points, size, "TEXTURE") for way in directions[:count]]

    def contact(self, number: int, size: int) -> Array:
        """Return a picture of a grasp's heat map, from the side that shows most of it."""
        heat = contact.measure(self.context, self.collection, number)
        mesh = contact.heat_mesh(Transaction(), "Contact", heat, metres_per_unit(self.context.scene))
        middle = heat.points.mean(axis=0)
        sides = np.array([View(azimuth, 25).turned(0) for azimuth in range(0, 360, 20)])
        hottest = np.average(heat.points, axis=0, weights=heat.point_heat + 1e-9)
        outward = unit(heat.points - (hottest + middle) / 2)
        best = sides[(np.maximum(sides @ outward.T, 0) @ heat.point_heat).argmax()]
        return self._render([bpy.data.objects.new("Contact", mesh)], best, heat.points, size, "VERTEX")

    def _directions(self, number: int, middle: Array) -> list[Array]:
        """Return the (3,) direction of each of VIEWS, measured from the side of the prop that the forearm is on."""
        rig, *others = record.rigs(self.collection, number)
        wrist = read_pose(self.context.scene, rig)[1]
        knuckle = rig.matrix_world @ pose_bones(rig)["middle1"].head
        back = 3 * wrist - 2 * np.array(knuckle) * metres_per_unit(self.context.scene) - middle
        heading, mirror = np.arctan2(back[0], -back[1]), 1 if rig[names.SIDE] == "right" else -1
        skew = PAIR_SKEW * len(others)
        return [View(mirror * view.azimuth + skew, view.elevation).turned(heading) for view in VIEWS.values()]

    def _render(
        self, objects: list[bpy.types.Object], direction: Array, points: Array, size: int, colours: str
    ) -> Array:
        """Return a picture of `objects` from `direction`, framed on (N, 3) points in metres."""
        scene = self.scene
        scene.display.shading.color_type = colours
        for obj in objects:
            scene.collection.objects.link(obj)
        points = points / metres_per_unit(self.context.scene)
        with self.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            aim_from(scene, direction, points, (size, size))
            picture = render_scene(scene)
        for obj in objects:
            scene.collection.objects.unlink(obj)
        return picture


@contextmanager
def grasp_studio(context: bpy.types.Context, collection: bpy.types.Collection, draft: bool) -> Iterator[GraspStudio]:
    """Yield a temporary studio for a set. All data that is made within the block is deleted afterwards."""
    before = {kind: set(getattr(bpy.data, kind)) for kind in TEMPORARY}
    try:
        context.view_layer.update()
        scene = bpy.data.scenes.new("Handful Grasp Studio")
        scene.frame_float = context.scene.frame_current_final
        light(scene, draft=draft)
        scene.display.shading.show_shadows = False
        yield GraspStudio(
            context,
            collection,
            scene,
            [_with_material(context, obj) for obj in record.pieces(context.scene, collection)],
        )
    finally:
        bpy.data.batch_remove([data for kind in TEMPORARY for data in set(getattr(bpy.data, kind)) - before[kind]])


def grasp_sheet(
    context: bpy.types.Context,
    collection: bpy.types.Collection,
    draft: bool,
    size: int = TILE,
    progress: Progress | None = None,
) -> Array:
    """Return one picture with a card for each grasp: its name, three views and its contact."""
    stored, cards = record.load(collection), []
    with grasp_studio(context, collection, draft) as studio:
        for number in counted(record.remaining(collection), progress):
            tiles = [*studio.views(number, size), studio.contact(number, size)]
            title = f"{stored.title(number)} ({stored.entries[number - 1].hands})"
            cards.append(_card(tiles, [*VIEWS, "Contact"], title))
    return grid(cards, min(PER_ROW, len(cards)))


def counted(numbers: list[int], progress: Progress | None) -> Iterator[int]:
    """Yield the numbers of some grasps, and report each as it is begun."""
    for done, number in enumerate(numbers):
        if progress:
            progress(done / len(numbers), f"Rendering {done + 1} of {len(numbers)}")
        yield number


def _card(tiles: list[Array], captions: list[str], title: str) -> Array:
    """Return square pictures in a row, each with a caption, under a title."""
    size = len(tiles[0])
    banner = max(BANNER * size // TILE, 14)
    card = Image.fromarray(np.pad(np.hstack(tiles), ((banner, 0), (0, 0), (0, 0)), constant_values=255))
    pen, margin = ImageDraw.Draw(card), banner // 4
    pen.text((margin, banner // 2), title, "black", ImageFont.load_default(0.62 * banner), "lm")
    for number, caption in enumerate(captions):
        pen.text((number * size + margin, banner + margin), caption, "#222", ImageFont.load_default(0.43 * banner))
    return np.asarray(card)


def frozen(context: bpy.types.Context, obj: bpy.types.Object) -> bpy.types.Object:
    """Return a static copy of an object as it would now render."""
    with as_rendered(context, [obj]):
        evaluated = obj.evaluated_get(context.evaluated_depsgraph_get())
        copy = bpy.data.objects.new(obj.name, bpy.data.meshes.new_from_object(evaluated))
        copy.matrix_world = evaluated.matrix_world
    return copy


def _with_material(context: bpy.types.Context, piece: bpy.types.Object) -> bpy.types.Object:
    """Return the piece itself, or a coloured copy of it if it has no material."""
    if piece.type != "MESH" or any(slot.material for slot in piece.material_slots):
        return piece
    copy = frozen(context, piece)
    copy.data.materials.clear()
    copy.data.materials.append(plain_material("Prop", UNPAINTED, roughness=0.4))
    return copy
