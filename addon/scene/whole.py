"""The prop that a selection stands for in a shot. For a moving part, that is all that it is mounted on."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import bpy

from ...engine.scene.joint import Joint
from ...engine.scene.joints.hierarchy import ancestors, moving_part
from ...engine.scene.joints.naming import meaning_of
from .. import names
from ..character.mappings import character_of
from .assembly import Assembly, Link, may_have_joints, neighbours, read_assembly
from .kept_joints import set_joint_of
from .nodes import Node
from .parents import ancestors_of, parents_of
from .prop import MOST_PARTS, PropObjects, find_prop, without_characters
from .solid import solid_pieces
from .statements import StatementReader
from .survey import Survey, diagonal, gap
from .units import metres_per_unit

WITHIN_REACH = 1.5  # metres from a selected part: the other children of a wall that lie further off are scenery
ONE_THING = 0.6  # of the size of all that an empty holds: the least that its base has, if the empty is no room
LARGEST_THING = 4.0  # metres, likewise
IMMOVABLE = 0.5  # metres, and twice the size of what is fixed to it: a wall or a machine, not a mug with its handle
HARDWARE = ("handle", "knob", "lever")  # what goes with a door although nobody has parented it


def find_whole(
    survey: Survey, selection: list[bpy.types.Object], loose: Collection[bpy.types.Object] = ()
) -> PropObjects:
    """Return the objects of the selected prop, as `find_prop` does, with all of its assembly and its joints."""
    prop = find_mounted(survey, selection, loose)
    if not may_have_joints(survey, prop.pieces):
        return _fixed_in_place(survey, prop)
    assembly = read_assembly(survey, prop.pieces)
    if not assembly.moving:
        return _fixed_in_place(survey, replace(prop, assembly=assembly))
    base = next(link for link in assembly.links.values() if not link.mesh.parent)
    if base in assembly.moving and (hardware := _hardware(survey, prop)):
        roots, members, pieces = ([*own, *hardware] for own in (prop.roots, prop.members, prop.pieces))
        prop = replace(prop, roots=roots, members=members, pieces=pieces)
        assembly = read_assembly(survey, pieces)
    is_named_after_part = prop.name in assembly.links and prop.name != base.mesh.name
    return replace(prop, whole=base.object if is_named_after_part else prop.whole, assembly=assembly)


def find_mounted(
    survey: Survey, selection: list[bpy.types.Object], loose: Collection[bpy.types.Object] = ()
) -> PropObjects:
    """Return the objects of the selected prop, without its joints."""
    if selection and (joint := set_joint_of(Node(selection[0]), 1.0)) and joint.kind == "loose":
        loose = {*loose, selection[0]}
    prop = find_prop(survey, selection, loose)
    survey, first = survey.detaching(loose), next(iter(without_characters(survey, selection)), selection[0])
    if first in loose or not (near := _near_assembly(survey, first)):
        return prop
    own = near.under(Node(first))
    if len(own) != 1 or not (part := moving_part(near.pieces, own[0].mesh.name)):
        return prop
    while outer := moving_part(near.pieces, part.parent):
        part = outer
    chain = [near.links[piece.name] for piece in ancestors(near.pieces, part.name)[:2]]
    carried = [link for link in near.links.values() if part in ancestors(near.pieces, link.mesh.name)]
    whole, tops = _whole(survey, chain[-1], [link.node.object for link in carried])
    tops += [obj for obj in prop.selection if not set(tops) & set(ancestors_of(obj))]
    box, unit = survey.box(survey.family(first)), metres_per_unit(survey.scene)
    children = {child for top in tops for child in survey.family(top)[1:] if top in parents_of(child)}
    far = [
        obj for obj in children - {chain[-1].object} if unit * gap(box, survey.box(survey.family(obj))) > WITHIN_REACH
    ]
    members = list(dict.fromkeys(member for top in tops for member in survey.detaching(far).family(top)))
    left_behind = [obj for obj in loose if any(parent in members for parent in parents_of(obj))]
    return PropObjects(prop.selection, tops, members, solid_pieces(members, prop.selection), left_behind, whole)


def selected_piece(prop: PropObjects) -> str:
    """Return `Subject.selected`. With an armature in Pose Mode, its active bone is what is selected."""
    if not prop.assembly or len(prop.selection) > 1:
        return ""
    own = prop.assembly.under(selected_node(prop.selection[0]))
    return own[0].mesh.name if len(own) == 1 and moving_part(prop.assembly.pieces, own[0].mesh.name) else ""


def selected_node(obj: bpy.types.Object) -> Node:
    bone = obj.data.bones.active if obj.type == "ARMATURE" and obj.mode == "POSE" else None
    return Node(obj, bone.name if bone else "")


def kin_of(survey: Survey, obj: bpy.types.Object) -> list[bpy.types.Object]:
    """Return the surfaces of an object's family, of its ancestors, and of their other children that it touches."""
    own, above = solid_pieces(survey.family(obj), [obj]), []
    for parent in ancestors_of(obj)[1:]:
        if parent not in survey or names.role(parent) or character_of(survey.scene, parent):
            break
        above.append(parent)
    if not (own and above):
        return own
    others = neighbours(survey, own, set(survey.family(above[-1])) - set(own))
    return list(dict.fromkeys([*own, *solid_pieces(above, []), *others]))


def _near_assembly(survey: Survey, obj: bpy.types.Object) -> Assembly | None:
    """Return an object among its kin, with its own joint; None if it cannot be a part of any of them."""
    if not parents_of(obj) or (
        meaning_of(obj.name) in ("thing", "cap") and not StatementReader(survey.scene).read(Node(obj))
    ):
        return None
    kin, family = kin_of(survey, obj), set(survey.family(obj))
    if family.issuperset(kin):
        return None
    outermost = [each for each in kin if each in family and family.isdisjoint(set(ancestors_of(each)[1:]) & set(kin))]
    return read_assembly(survey, kin, outermost[:MOST_PARTS]) if outermost else None


def _whole(
    survey: Survey, base: Link, parts: list[bpy.types.Object]
) -> tuple[bpy.types.Object, list[bpy.types.Object]]:
    """Return what names an assembly, and its roots: an empty that holds only it, or else its base and its parts."""
    named, tops = base.object, list(dict.fromkeys([base.object, base.node.object, *parts]))
    shared = [obj for obj in ancestors_of(base.object) if all(obj in ancestors_of(top) for top in tops)]
    if shared and shared[0] != base.object:
        pieces = solid_pieces(survey.family(shared[0]), [])
        size = diagonal(survey.box(pieces))
        is_small = len(pieces) <= MOST_PARTS and size * metres_per_unit(survey.scene) < LARGEST_THING
        if is_small and diagonal(survey.box([base.object])) > ONE_THING * size:
            return (named if shared[0].type == "ARMATURE" else shared[0]), [shared[0]]
    return named, [top for top in tops if set(tops).isdisjoint(ancestors_of(top)[1:])]


def _fixed_in_place(survey: Survey, prop: PropObjects) -> PropObjects:
    """Return a prop with a fixed joint if it is built onto a wall or a machine that is its parent."""
    first = prop.selection[0]
    if len(prop.roots) > 1 or not (near := _near_assembly(survey, prop.roots[0])):
        return prop
    own = near.under(Node(prop.roots[0]))
    if len(own) != 1 or not (joint := own[0].mesh.joint) or joint.kind != "fixed":
        return prop
    host = near.links[own[0].mesh.parent].object if own[0].mesh.parent else None
    if host not in ancestors_of(first):
        return prop
    size = diagonal(survey.box([host]))
    if size < max(IMMOVABLE / metres_per_unit(survey.scene), 2 * diagonal(survey.box(prop.pieces))):
        return prop
    return replace(
        prop,
        assembly=read_assembly(survey, prop.pieces, given={own[0].node: Joint("fixed", stated_by=joint.stated_by)}),
    )


def _hardware(survey: Survey, prop: PropObjects) -> list[bpy.types.Object]:
    """Return the handles that touch a door and are nobody's children."""
    box, loose = survey.box(prop.pieces), {obj for obj in survey.objects if not obj.parent and obj not in prop.members}
    near = [obj for obj in neighbours(survey, prop.pieces, loose) if meaning_of(obj.name) in HARDWARE]
    return [obj for obj in near if gap(box, survey.box([obj])) == 0 and survey.family(obj) == [obj]]
