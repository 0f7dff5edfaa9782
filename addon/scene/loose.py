"""Pieces that earlier clips took off their props."""

from __future__ import annotations

import bpy

from ..takes import history
from ..takes.record import Take
from .prop import ATTACHED_GAP
from .survey import Survey, diagonal, gap, has_geometry


def loose_pieces(survey: Survey, takes: list[Take], frame: int) -> set[bpy.types.Object]:
    """Return the pieces that have come off their props.

    Each is a prop of its own for as long as a hand has it or it lies apart. The scene must be at `frame`.
    """
    return _taken_out(survey, takes, frame) | {
        piece
        for take in history.earlier(takes, frame)
        for hold in take.holds
        if (piece := hold.piece)
        and piece in survey
        and (_is_in_hand(takes, take, piece, frame) or _lies_apart(survey, piece, hold.piece_of or take.roots))
    }


def _taken_out(survey: Survey, takes: list[Take], frame: int) -> set[bpy.types.Object]:
    """Return the props that are still children of a drawer or the like, although a hand has taken them out."""
    parts = {kept.object for take in history.in_shot(takes) for kept in take.joints}
    return {
        root
        for take in history.earlier(takes, frame)
        for hold in take.holds
        if not hold.part and (root := hold.objects[0]) and root in survey and root.parent and root.parent in parts
        if _is_in_hand(takes, take, root, frame) or _lies_apart(survey, root, [root.parent])
    }


def _is_in_hand(takes: list[Take], take: Take, piece: bpy.types.Object, frame: int) -> bool:
    holds = (history.hold_at(history.earlier(takes, frame), rig, frame) for rig in take.rigs)
    return any(hold.objects[:1] == [piece] for _, hold in filter(None, holds))


def _lies_apart(survey: Survey, piece: bpy.types.Object, roots: list[bpy.types.Object | None]) -> bool:
    family = {member for root in roots if root and root in survey for member in survey.family(root)}
    rest = [obj for obj in family - set(survey.family(piece)) if has_geometry(obj)]
    return bool(rest) and bool(gap(box := survey.box(rest), survey.box([piece])) > ATTACHED_GAP * diagonal(box))
