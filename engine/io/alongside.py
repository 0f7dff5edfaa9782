"""Making a clip for the free hands of another clip, so that the two play together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..clip import Clip, HandTrack
from ..errors import HandfulError
from ..request import HandStart, Request
from ..scene.joints.hierarchy import descendants
from ..scene.mesh import Subject
from .mesh_file import Selection, select
from .mesh_formats.objects import FileObject


def with_busy_hands(request: Request, clip: Clip) -> Request:
    """Return the request with a clip's table and performers, and with its hands busy for as long as it plays."""
    stage = request.stage
    if request.fps != clip.fps:
        raise HandfulError(f"The clip alongside has {clip.fps:g} frames a second, so give the same fps.")
    if stage.performer or stage.partners or stage.mid_air or stage.table_height is not None:
        raise HandfulError("The clip alongside gives the table and the performers, so leave them out of the stage.")
    stage = replace(clip.stage, objects=stage.objects, background=stage.background, props=stage.props)
    scale = next((hand.model.scale for hand in clip.hands if not hand.performer), request.scale)
    return replace(request, stage=stage, scale=scale, starts=tuple(_busy(hand, clip) for hand in clip.hands))


def with_moving_props(selection: Selection, objects: Sequence[FileObject], clip: Clip) -> Selection:
    """Return a selection among `objects` in which a clip's props move as they do in that clip."""
    props, paths = _props_of(clip, objects), {part.name: part.motion for part in clip.parts}
    taken = {piece.name for prop in props for piece in prop.pieces}
    if not taken.isdisjoint(piece.name for piece in selection.subject.pieces):
        raise HandfulError(f"The clip alongside has '{selection.subject.name}', so put both steps in one prompt.")
    moving = [
        replace(prop, pieces=tuple(replace(p, motion=paths.get(p.name, paths[prop.name])) for p in prop.pieces))
        for prop in props
    ]
    return replace(
        selection,
        others=tuple(mesh for mesh in selection.others if mesh.name not in taken),
        props=(*(prop for prop in selection.props if taken.isdisjoint(p.name for p in prop.pieces)), *moving),
    )


def _busy(hand: HandTrack, clip: Clip) -> HandStart:
    path = hand.pose, hand.wrist_position
    start = HandStart(hand.model.side, hand.pose[0], hand.wrist_position[0], performer=hand.performer, busy=path)
    if not hand.contacts:
        return start
    return replace(start, holding="another prop", prop=hand.contacts[-1].part or clip.parts[0].name, home=np.eye(4))


def _props_of(clip: Clip, objects: Sequence[FileObject]) -> list[Subject]:
    """Return the props that a clip moves, each with the pieces that it had when that clip was made."""
    try:
        chosen = select(objects, clip.prompt, (), clip.stage, jointed=True)
    except HandfulError:  # its first prop was chosen by the prop option
        chosen = select(objects, clip.prompt, [clip.parts[0].name], clip.stage, jointed=True)
    known = {mesh.name: Subject(mesh.name, (mesh,)) for mesh in chosen.others}
    for prop in (chosen.subject, *chosen.props):
        known |= {piece.name: Subject(piece.name, tuple(descendants(prop.pieces, piece.name))) for piece in prop.pieces}
        known[prop.name] = prop
    names = [part.name for part in clip.parts if not part.piece_of]
    if missing := [name for name in names if name not in known]:
        raise HandfulError(f"The clip alongside moves '{missing[0]}', which is not among the meshes.")
    return [known[name] for name in names]
