"""Objects as pieces with parents, origins and joints, and the object or bone that moves each."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.scene.joint import Joint, Statement
from ...engine.scene.joints.find import may_move_by_itself, with_joints
from ...engine.scene.joints.hierarchy import linked
from ...engine.scene.joints.naming import MOVING, meaning_of
from ...engine.scene.mesh import Mesh, Subject
from .. import names
from .geometry import read_meshes, unmarked
from .kept_joints import in_metres
from .nodes import Node
from .rigid_skins import bones_of_faces, own_armature, share_of
from .solid import solid_pieces
from .statements import StatementReader
from .survey import Survey, diagonal
from .units import metres_per_unit

TOUCHING = 0.1  # of a part's size: the gap between its box and that of what it may be mounted on
MOST_NEAR = 24  # objects round a part among which that is looked for


@dataclass(frozen=True, eq=False)
class Link:
    """One piece: an object, or the faces of one that a bone carries."""

    mesh: Mesh
    object: bpy.types.Object
    node: Node  # that moves it
    faces: Array | None = None  # (F,) mask over the object's triangles, if it has only some


@dataclass(frozen=True, eq=False)
class Assembly:
    links: dict[str, Link]  # by the pieces' names

    @property
    def pieces(self) -> list[Mesh]:
        return [link.mesh for link in self.links.values()]

    @property
    def moving(self) -> list[Link]:
        return [link for link in self.links.values() if link.mesh.joint and link.mesh.joint.moves]

    @property
    def is_mounted(self) -> bool:
        """Whether it has a moving part, or is itself fixed in its place."""
        return bool(self.moving) or any(p.joint and p.joint.kind == "fixed" and not p.parent for p in self.pieces)

    def under(self, node: Node) -> list[Link]:
        """Return the outermost of the pieces that a node is, or carries."""
        inside = {
            name for name, link in self.links.items() if node in (*link.node.lineage(), *Node(link.object).lineage())
        }
        return [link for name, link in self.links.items() if name in inside and link.mesh.parent not in inside]

    def jointed(self, meshes: Mapping[bpy.types.Object, Mesh]) -> Iterator[Mesh]:
        """Yield the pieces again from meshes that were read with their marks.

        Without a moving part, a skinned mesh stays whole.
        """
        if not self.moving and any(link.faces is not None for link in self.links.values()):
            yield from meshes.values()
            return
        for name, link in self.links.items():
            if mesh := meshes.get(link.object):
                own = link.mesh
                mesh = mesh if link.faces is None else share_of(mesh, name, link.faces)
                yield replace(mesh, parent=own.parent, group=own.group, origin=own.origin, joint=own.joint)


def may_have_joints(survey: Survey, objects: list[bpy.types.Object]) -> bool:
    """Return whether some surfaces are worth measuring: there are several, or one that is rigged, limited or named."""
    if len(objects) != 1:
        return bool(objects)
    obj, reader = objects[0], StatementReader(survey.scene)
    own = [node for node in Node(obj).lineage() if node.object == obj or node.bone or node.object.type == "EMPTY"]
    return bool(own_armature(survey.scene, obj) or may_move_by_itself(obj.name) or any(map(reader.read, own)))


def read_assembly(
    survey: Survey,
    objects: list[bpy.types.Object],
    only: Collection[bpy.types.Object] = (),
    given: Mapping[Node, Joint | Statement | None] | None = None,
) -> Assembly:
    """Return some objects with their joints, or with `only` those of some and of what carries them.

    What is `given` for a node takes the place of what the scene says of it.
    """
    key = frozenset(objects), frozenset(only)
    if given is None and key in survey.assemblies:
        return survey.assemblies[key]
    links = _stated(survey.scene, read_links(survey.scene, objects), given or {})
    wanted = [name for name, link in links.items() if link.object in only]
    roots = [link for link in links.values() if not (link.mesh.parent or link.mesh.joint)]
    lone = [link.object for link in roots if link.mesh.statement or may_move_by_itself(link.mesh.name)]
    around = read_meshes(bpy.context, neighbours(survey, lone, set(survey.objects) - set(objects))) if lone else {}
    found = with_joints(Subject("", tuple(link.mesh for link in links.values())), list(around.values()), wanted)
    assembly = Assembly({mesh.name: replace(links[mesh.name], mesh=mesh) for mesh in found.pieces})
    if given is None:
        survey.assemblies[key] = assembly
    return assembly


def neighbours(
    survey: Survey, objects: list[bpy.types.Object], among: Collection[bpy.types.Object]
) -> list[bpy.types.Object]:
    """Return the user's surfaces `among` some objects whose boxes touch that of others, the nearest first."""
    box = survey.box(objects)
    gaps = survey.gaps(box)
    rows = np.flatnonzero(gaps <= TOUCHING * diagonal(box))
    apart = np.linalg.norm((survey.low[rows] + survey.high[rows]) / 2 - box.mean(axis=0), axis=1)
    near = [survey.objects[row] for row in rows[np.lexsort([apart, gaps[rows]])]]
    near = [obj for obj in near if obj in among and not names.role(obj) and obj.visible_get()]
    return solid_pieces(near, [])[:MOST_NEAR]


def read_links(scene: bpy.types.Scene, objects: list[bpy.types.Object]) -> list[Link]:
    """Return a link for each object, or for each bone of one that is rigidly skinned."""
    rigs = {obj: rig for obj in objects if (rig := own_armature(scene, obj))}
    bones: dict[bpy.types.Object, Array | None] = {}

    def note_bones(evaluated: bpy.types.Object, mesh: bpy.types.Mesh, faces: Array) -> tuple[Array, Array]:
        if (obj := evaluated.original) in rigs:
            bones[obj] = bones_of_faces(obj, rigs[obj], mesh, faces)
        return unmarked(evaluated, mesh, faces)

    links, taken = [], {obj.name for obj in objects}
    for obj, mesh in read_meshes(bpy.context, objects, note_bones).items():
        if (owners := bones.get(obj)) is None or len(owners) != len(mesh.faces):
            links.append(Link(mesh, obj, Node(obj)))
            continue
        nodes = [Node(rigs[obj], str(bone)) for bone in np.unique(owners)]
        nodes.sort(key=lambda node: (len(node.lineage()), meaning_of(node.bone) in MOVING))
        for node in nodes:
            name = obj.name if node is nodes[0] else node.bone if node.bone not in taken else f"{obj.name} {node.bone}"
            taken.add(name)
            links.append(Link(share_of(mesh, name, owners == node.bone), obj, node, owners == node.bone))
    return links


def _stated(
    scene: bpy.types.Scene, links: list[Link], given: Mapping[Node, Joint | Statement | None]
) -> dict[str, Link]:
    """Return the links by name, with their parents, origins and nodes, and with what the scene says of their joints."""
    reader, unit = StatementReader(scene), metres_per_unit(scene)
    said = dict(given)

    def read(node: Node) -> Joint | Statement | None:
        return said[node] if node in said else said.setdefault(node, reader.read(node))

    labels = {link.node: link.mesh.name for link in links[::-1]}
    # A second mesh on the same bone hangs under the first.
    lineages = [link.node.lineage()[labels[link.node] == link.mesh.name :] for link in links]
    used = {link.mesh.name for link in links}
    for node in dict.fromkeys(node for lineage in lineages for node in lineage if node not in labels):
        labels[node] = node.name if node.name not in used else f"{node.name} {len(labels)}"
        used.add(labels[node])
    nodes = {label: node for node, label in labels.items()} | {link.mesh.name: link.node for link in links}
    meshes, standing = linked(
        [_with(link.mesh, read(link.node) if labels[link.node] == link.mesh.name else None) for link in links],
        [[labels[node] for node in lineage] for lineage in lineages],
        {label: in_metres(node.world, unit) for label, node in nodes.items()},
    )
    found = {}
    for link, mesh in zip(links, meshes):
        own = [nodes[label] for label in standing[mesh.name]] if labels[link.node] == mesh.name else []
        node = next((node for node in own if read(node)), next(iter(own), link.node))
        mesh = _with(mesh, read(node)) if own else replace(mesh, joint=Joint("fixed"))
        found[mesh.name] = replace(link, mesh=mesh, node=node)
    return found


def _with(mesh: Mesh, stated: Joint | Statement | None) -> Mesh:
    return replace(mesh, joint=stated) if isinstance(stated, Joint) else replace(mesh, statement=stated)
