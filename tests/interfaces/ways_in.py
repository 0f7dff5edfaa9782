"""Making one shot through the operator, the command or Python, and reading back what each delivers."""

from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
import trimesh
from harness import characters
from small_scenes import add, choose, key, path, takes

import handful
from handful.addon.character.layer import transferred
from handful.addon.curves import curves_of, key_points
from handful.cli.animate import run
from handful.cli.main import build_parser
from handful.engine.arrays import rigid, transform

FPS = 30
SHOULDERS = 0.28  # metres above the table


@dataclass
class Shot:
    points: dict[str, np.ndarray]  # (T, V, 3) of each object
    holds: set[tuple[str, str, str]]  # the performer's name, the side and the prop
    faults: tuple[str, ...]

    def middle(self, name):
        """(T, 3)."""
        return self.points[name].mean(axis=1)


def slide(shift, frames):
    """(T, 4, 4) at an even speed."""
    return rigid(np.tile(np.eye(3), (frames, 1, 1)), np.linspace(0, 1, frames)[:, None] * shift)


class Python:
    """`objects` are trimeshes by name. A name such as "Jar/Lid" is that of a child."""

    def __init__(self, objects):
        self.objects = {name.split("/")[-1]: mesh for name, mesh in objects.items()}
        self.motions, self.people, self.clips = {}, [], []

    def move(self, name, shift, frames):
        self.motions[name] = slide(shift, frames)

    def stand(self, name, place, heading=0.0, walk=None, frames=0):
        """A performer who may `walk` by a shift in so many frames."""
        way = walk and slide(walk, frames)
        times, middle = np.arange(frames) / FPS, np.add(place, (0, 0, SHOULDERS))
        motion = walk and handful.BodyMotion(times, way, way, middle, times[-1])
        self.people.append(handful.Performer(np.array(place), heading, motion=motion, name=name))

    def animate(self, prompt):
        moving = [
            handful.Mesh(n, self.objects[n].vertices, self.objects[n].faces, motion=m) for n, m in self.motions.items()
        ]
        scene = trimesh.Scene({name: mesh for name, mesh in self.objects.items() if name not in self.motions})
        performer, *partners = self.people or [None]
        stage = handful.Stage(performer=performer, objects=tuple(moving), partners=tuple(partners))
        clip = handful.animate(scene, prompt, stage=stage, alongside=next(iter(self.clips), None))
        self.clips.append(clip)
        paths = self.motions | {part.name: part.motion for each in self.clips for part in each.parts}
        paths = {name: paths.get(name, np.eye(4)[None]) for name in self.objects}
        frames = np.arange(clip.frame_count)
        return Shot(
            {
                n: transform(p[frames.clip(max=len(p) - 1)], np.array(self.objects[n].vertices))
                for n, p in paths.items()
            },
            {
                (hand.performer or clip.stage.performer.name, hand.model.side, contact.part or clip.parts[0].name)
                for hand in clip.hands
                for contact in hand.contacts
            },
            clip.check.faults,
        )

    def hand_keys(self, side):
        return [hand.pose.tolist() for clip in self.clips for hand in clip.hands if hand.model.side == side]


class Operator:
    """The same in Blender's scene, with nothing selected and with characters as the performers."""

    def __init__(self, objects):
        self.objects = {}
        for lineage, mesh in objects.items():
            parent, _, name = lineage.rpartition("/")
            data = bpy.data.meshes.new(name)
            data.from_pydata(mesh.vertices.tolist(), [], mesh.faces.tolist())
            add(name, data, parent=bpy.data.objects.get(parent))
            self.objects[name] = mesh

    def move(self, name, shift, frames):
        obj = bpy.data.objects[name]
        start = np.array(obj.location)
        key(obj, "location", {frames: start + shift, 1: start})
        for point in (point for curve in curves_of(obj) for point in curve.keyframe_points):
            point.interpolation = "LINEAR"

    def stand(self, name, place, heading=0.0, walk=None, frames=0):
        character = characters.humanoid(name, characters.mixamo_name, characters.joints(droop=1.0))
        character.stand(np.add(place, (0, 0, SHOULDERS)), heading)
        if walk:
            self.move(name, walk, frames)
            bpy.context.scene.frame_end = frames

    def animate(self, prompt):
        choose()
        self._generate(prompt)
        take = takes()[-1]
        assert all(transferred(actor.character) for actor in take.actors if actor.name)
        frames = range(take.start, take.end + 1)
        return Shot(
            {n: transform(path(bpy.data.objects[n], frames), np.array(m.vertices)) for n, m in self.objects.items()},
            {(actor.name, hold.side, hold.objects[0].name) for actor in take.actors for hold in actor.holds},
            tuple(take.faults),
        )

    def _generate(self, prompt):
        try:
            bpy.ops.handful.animate(prompt=prompt)
        except RuntimeError as error:
            if "Traceback" in str(error):
                raise
            raise handful.HandfulError(str(error)) from error

    def hand_keys(self, side):
        [rig] = {rig for take in takes() for each, rig in take.hands.items() if each == side}
        return [key_points(curve).tolist() for curve in curves_of(rig)]


class Command(Operator):
    """The operator's scene goes to the command as a .blend in the current folder."""

    def _generate(self, prompt):
        bpy.ops.wm.save_as_mainfile(filepath=str(Path("before.blend").resolve()))
        run(build_parser().parse_args(["animate", "before.blend", prompt, "-o", "after.blend"]))
        bpy.ops.wm.open_mainfile(filepath=str(Path("after.blend").resolve()))
