"""Which objects the selection stands for, and which of them to key."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import bpy

from ...engine.errors import HandfulError
from ...engine.language.examples import known_noun
from ...engine.language.nouns import telling_words
from .. import names
from ..character.mappings import bending, character_of
from ..takes import history, store
from .assembly import Assembly
from .nodes import Node
from .parents import parents_of
from .solid import modifier_targets, solid_pieces
from .survey import Survey, diagonal, gap, has_geometry

# Shares of the prop's size. Bounding boxes are all that these rules see.
SELECTED_GAP = 0.25  # selected objects further apart than this are different things
ATTACHED_GAP = 0.02  # an object that was not selected must touch the prop to be part of it,
ATTACHED_GROWTH = 1.6  # must not dwarf it, as a bowl does an apple,
SUPPORT_HEIGHT = 0.25  # and must not lie under it, as a saucer does
LARGEST_WHOLE = 10  # times the size of a part: a knob is a teapot's, and a lid that lies on a table is not the table's
MOST_PARTS = 64  # a parent of more surfaces than this is a group


@dataclass(frozen=True)
class PropObjects:
    selection: list[bpy.types.Object]  # the one that names the prop comes first
    roots: list[bpy.types.Object]  # keying these moves all of it, and nothing else
    members: list[bpy.types.Object]  # the roots and all that hangs under them
    pieces: list[bpy.types.Object]  # the members whose surface a hand can touch
    left_behind: list[bpy.types.Object]  # loose pieces that hang under the roots, and must be keyed to stay put
    whole: bpy.types.Object | None = None  # what names it instead, where a moving part of it is selected
    assembly: Assembly | None = None  # its pieces' joints, if it may have any

    @property
    def name(self) -> str:
        return (self.whole or self.selection[0]).name

    def is_built_in(self, obj: bpy.types.Object) -> bool:
        """Return whether a prop has moving parts, and an object is a piece of it that cannot be taken away."""
        if not (self.assembly and self.assembly.moving):
            return False
        joints = (link.mesh.joint for link in self.assembly.under(Node(obj)))
        return any(joint is None or joint.kind != "loose" for joint in joints)


def selected_objects(context: bpy.types.Context) -> list[bpy.types.Object]:
    """Return what the user has selected of their own, the active object first."""
    objects = context.view_layer.objects
    active = objects.active
    first = [active] if active and (active.select_get() or active.mode == "EDIT") else []
    return [obj for obj in dict.fromkeys([*first, *objects.selected]) if names.may_be_prop(obj)]


def find_prop(
    survey: Survey, selection: list[bpy.types.Object], loose: Collection[bpy.types.Object] = ()
) -> PropObjects:
    """Return the objects of the selected prop.

    `loose` pieces have come off their props. One is the prop if it is first in the selection, and else no part.
    """
    if not selection:
        raise HandfulError("Select the mesh that the hand should handle.")
    selection = without_characters(survey, selection) or selection
    selection = selection[:1] if selection[0] in loose else [obj for obj in selection if obj not in loose]
    survey = survey.detaching(loose)
    shapes = {obj: found for obj in selection if (found := solid_pieces(survey.family(obj), selection))}
    if not shapes:
        raise HandfulError(f'"{selection[0].name}" has no surface to hold, so select a mesh.')
    selection = _cluster(survey, shapes)
    chosen = [piece for obj in selection for piece in shapes[obj]]
    keyed = {root for take in history.in_shot(store.load(survey.scene)) for root in take.roots if root}
    own = (
        [obj] if obj in loose else _keyed_roots(survey, obj, shapes[obj], keyed) or [_root(survey, obj, chosen, keyed)]
        for obj in selection
    )
    tops = list(dict.fromkeys(top for found in own for top in found))
    tops += _modifier_aids(survey, [member for top in tops for member in survey.family(top)], selection)
    families = {top: survey.family(top) for top in tops}
    roots = [top for top in tops if not any(top in family[1:] for family in families.values())]
    if not roots:
        raise HandfulError(f'"{tops[0].name}" is constrained to an object that follows it, so clear one constraint.')
    members = list(dict.fromkeys(member for root in roots for member in families[root]))
    left_behind = [obj for obj in loose if any(parent in members for parent in parents_of(obj))]
    return PropObjects(selection, roots, members, solid_pieces(members, selection), left_behind)


def whole_of(survey: Survey, obj: bpy.types.Object) -> bpy.types.Object:
    """Return the ancestor that an object is a part of, as a lid is of its teapot, or else the object.

    Boxes cannot tell a lid on a teapot from a cup on a tray, so the names must agree as well.
    """
    while (parent := obj.parent) and parent in survey and not names.role(parent) and _is_editable(parent):
        pieces = [member for member in survey.family(parent) if has_geometry(member)]
        own = set(survey.family(obj)).intersection(pieces)
        rest, words = [piece for piece in pieces if piece not in own], set(telling_words(obj.name))
        if not own or not rest or len(pieces) > MOST_PARTS or character_of(survey.scene, parent):
            break
        namesakes = [set(telling_words(piece.name)) for piece in ([parent] if has_geometry(parent) else rest)]
        if not (is_detail(obj) or all(words & other and words != other for other in namesakes)):
            break
        box = survey.box(pieces)
        if any(
            gap(survey.box([piece]), survey.box(set(pieces) - {piece})) > ATTACHED_GAP * diagonal(box)
            for piece in pieces
        ):
            break
        if diagonal(box) > LARGEST_WHOLE * diagonal(survey.box(own)):
            break
        obj = parent
    return obj


def is_detail(obj: bpy.types.Object) -> bool:
    """Return whether an object is named as a part of something, such as a lid or a handle."""
    return any(known_noun(word) == "detail" for word in telling_words(obj.name))


def without_characters(survey: Survey, selection: list[bpy.types.Object]) -> list[bpy.types.Object]:
    """Return the objects that are props. A character that is selected along with a prop is its performer."""
    return [obj for obj in selection if not character_of(survey.scene, obj)] if len(selection) > 1 else selection


def is_shown(obj: bpy.types.Object) -> bool:
    return obj.visible_get() and not obj.hide_render and obj.display_type != "WIRE"


def _cluster(survey: Survey, shapes: dict[bpy.types.Object, list[bpy.types.Object]]) -> list[bpy.types.Object]:
    """Return the first selected object, with the others that adjoin it."""
    boxes = {obj: survey.box(pieces) for obj, pieces in shapes.items()}
    cluster = list(shapes)[:1]
    while True:
        box = survey.box(piece for obj in cluster for piece in shapes[obj])
        near = [obj for obj in shapes if obj not in cluster and gap(box, boxes[obj]) <= SELECTED_GAP * diagonal(box)]
        if not near:
            return cluster
        cluster += near


def _keyed_roots(
    survey: Survey, obj: bpy.types.Object, pieces: list[bpy.types.Object], keyed: set[bpy.types.Object]
) -> list[bpy.types.Object]:
    """Return the roots that takes have `keyed`, at or under an object, provided that they move all of its `pieces`.

    They stay the roots if the user puts them under a group, since keys on that would add to theirs.
    """
    roots = [member for member in survey.family(obj) if member in keyed]
    return roots if set(pieces) <= {member for root in roots for member in survey.family(root)} else []


def _root(
    survey: Survey, obj: bpy.types.Object, chosen: list[bpy.types.Object], keyed: set[bpy.types.Object]
) -> bpy.types.Object:
    """Return the highest ancestor under which there is only this prop, or the first that a take has `keyed`."""
    while (parent := obj.parent) and parent in survey and not names.role(parent) and _is_editable(parent):
        if obj in keyed or any(names.role(child) == "rig" for child in parent.children):
            break
        others = set(survey.family(parent)) - set(survey.family(obj)) - set(chosen)
        if parent not in bending(obj) and parent.type == "ARMATURE" and character_of(survey.scene, parent):
            break
        if not all(_belongs(survey, other, chosen) for other in others):
            break
        obj = parent
    return obj


def _belongs(survey: Survey, other: bpy.types.Object, chosen: list[bpy.types.Object]) -> bool:
    if not has_geometry(other):
        return other.type in {"EMPTY", "ARMATURE", "LATTICE"}
    box, other_box = survey.box(chosen), survey.box([other])
    return bool(
        gap(box, other_box) <= ATTACHED_GAP * diagonal(box)
        and diagonal(survey.box([*chosen, other])) <= ATTACHED_GROWTH * diagonal(box)
        and other_box[1, 2] > box[0, 2] + SUPPORT_HEIGHT * (box[1, 2] - box[0, 2])
    )


def _modifier_aids(
    survey: Survey, members: list[bpy.types.Object], selection: list[bpy.types.Object]
) -> list[bpy.types.Object]:
    """Cutters, mirror empties and lattices that shape this prop alone. Left behind, they would deform it."""
    aids = dict.fromkeys(aid for member in members for aid in modifier_targets(member) if aid not in members)
    if not aids:
        return []
    shared = {aid for obj in set(survey.objects) - set(members) for aid in modifier_targets(obj)}
    return [
        aid
        for aid in aids
        if aid in survey and aid not in shared and _is_editable(aid) and aid.type != "CAMERA"
        if not solid_pieces(survey.family(aid), selection)
    ]


def _is_editable(obj: bpy.types.Object) -> bool:
    return not obj.library and not (obj.override_library and obj.override_library.is_system_override)


def check_keyable(root: bpy.types.Object, may_be_simulated: bool = False) -> None:
    """Refuse a prop's root on which keys would be lost or have no effect."""
    if not _is_editable(root):
        raise HandfulError(f'"{root.name}" is linked from another file, so make an editable library override of it.')
    if is_simulated(root) and not may_be_simulated:
        raise HandfulError(f'Physics moves "{root.name}", so turn on Animated in its Rigid Body settings.')
    check_has_size(root)


def is_simulated(obj: bpy.types.Object) -> bool:
    body = obj.rigid_body
    return bool(body and body.type == "ACTIVE" and not body.kinematic)


def check_has_size(root: bpy.types.Object) -> None:
    if root.matrix_world.determinant() == 0:
        raise HandfulError(f'"{root.name}" has a scale of zero, so it has no size to hold.')
