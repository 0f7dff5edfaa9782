"""The joints of the selection: finding them for the panel, and overruling one."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ..engine.arrays import Array, unit
from ..engine.errors import HandfulError
from ..engine.scene.joint import Joint, JointKind, Statement
from ..engine.scene.joints.hierarchy import descendants
from ..engine.scene.joints.mount import ranged
from ..engine.scene.mesh import Mesh
from . import names
from .scene.assembly import Assembly, Link, read_assembly
from .scene.kept_joints import SET_BY_HAND, encode
from .scene.prop import check_keyable, selected_objects
from .scene.statements import StatementReader
from .scene.survey import Survey
from .scene.units import metres_per_unit
from .scene.whole import find_whole, kin_of, selected_node

MOST_PIECES = 150  # of a selection whose joints are shown. A larger one is a set, and measuring it would stall Blender


@dataclass(frozen=True)
class JointChoice:
    """What a user asks of Set Joint. What is None is found as usual."""

    kind: JointKind
    axis: int | None = None  # one of the part's own
    at_origin: bool = False
    pivot: Array | None = None  # (3,) in the world's metres, unless it is `at_origin`
    span: float | None = None  # radians or metres
    flip: bool = False  # it opens the other way


def selected_parts(context: bpy.types.Context) -> list[Mesh]:
    """Return the selected piece if it has a joint, and then the moving parts that it carries or is fixed to."""
    selection, survey = selected_objects(context)[:1], Survey(context)
    if not selection or len(survey.family(selection[0])) > MOST_PIECES:
        return []
    whole = find_whole(survey, selection).assembly
    assembly = whole if whole and whole.moving else read_assembly(survey, kin_of(survey, selection[0]), selection)
    own = [link.mesh for link in assembly.under(selected_node(selection[0]))]
    near = [piece for each in own for piece in descendants(assembly.pieces, each.name)]
    near += [piece for piece in assembly.pieces if piece.name in {each.parent for each in own}]
    return [piece for piece in near if piece.joint and (piece.joint.moves or piece in own[:1])]


def set_joint(context: bpy.types.Context, choice: JointChoice | None) -> Mesh:
    """Give the selected part a joint, or with None leave it to be found again. Returns the part as it then is."""
    if not (selection := selected_objects(context)):
        raise HandfulError("Select the part whose joint is to be set.")
    context.view_layer.update()
    survey, obj = Survey(context), selection[0]
    kin = kin_of(survey, obj)
    link = _selected_link(read_assembly(survey, kin, given={}), obj) if kin else None
    if link is None:
        raise HandfulError(f'"{selected_node(obj).name}" is not one part with a surface, so select the part itself.')
    node, scale = link.node, metres_per_unit(context.scene)
    check_keyable(node.object, may_be_simulated=True)
    stated = StatementReader(context.scene).scene_says(node)
    if choice is not None:
        stated = _statement(choice, link, stated, scale)
    found = read_assembly(survey, kin, given={node: stated}).links[link.mesh.name].mesh
    if choice is None:
        node.holder.pop(names.JOINT, None)
        return found
    if (joint := found.joint) is None:
        raise HandfulError(f'"{link.mesh.name}" has no surface that could move on a joint.')
    if choice.flip and joint.moves:
        joint = _flipped(joint)
    node.holder[names.JOINT] = json.dumps(encode(joint, node.world, node.local, scale))
    return replace(found, joint=joint)


def _selected_link(assembly: Assembly, obj: bpy.types.Object) -> Link | None:
    own = assembly.under(selected_node(obj))
    return own[0] if len(own) == 1 else None


def _statement(choice: JointChoice, link: Link, stated: Statement | None, scale: float) -> Statement:
    """Return the user's choice, with what the scene says of such a joint wherever that does not contradict it."""
    world = link.node.world
    if stated is None or stated.kind != choice.kind or choice.axis is not None:
        stated = Statement(SET_BY_HAND, choice.kind, None if choice.axis is None else unit(world[:3, choice.axis]))
    pivot = world[:3, 3] * scale if choice.at_origin else choice.pivot
    stated = replace(stated, by=SET_BY_HAND, span=choice.span, is_hint=False)
    return replace(stated, pivot=pivot) if pivot is not None and choice.kind == "hinge" else stated


def _flipped(joint: Joint) -> Joint:
    """Return a joint that opens as far the other way from where it is shut."""
    back = joint.opened if np.isclose(joint.low + joint.high, 2 * joint.shut) else None
    return replace(ranged(joint, joint.shut, 2 * joint.shut - joint.opened, back), stated_by=joint.stated_by)
