"""From a draw in working space to a Clip in the user's."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..clip import Clip, Contact, HandTrack, Marker, PartTrack
from ..hand.joints import linkage_of
from ..hand.probes import Body
from ..hand.skeleton import Side
from ..motion.riding import performed
from ..plan.workspace import Workspace
from ..request import Request
from ..scene.mesh import Subject
from ..scene.stage import Stage
from .attempt import Attempt


def assemble(draw: Attempt, workspace: Workspace, bodies: dict[Side, Body], subject: Subject, request: Request) -> Clip:
    timeline = draw.timeline
    frames = performed(timeline, draw.times(request.fps), workspace, bodies, request)
    times, last = frames.times, len(frames.times) - 1

    def frame_at(time: float) -> int:
        return min(int(np.searchsorted(times, time)), last)

    hands = []
    for side, body in bodies.items():
        if side not in frames.hands:
            continue
        spans = [span for span in timeline.spans if span.side == side]
        contacts = [Contact(frame_at(s.start), last if s.end == np.inf else frame_at(s.end) - 1, s.grip) for s in spans]
        posture = frames.hands[side]
        pose, wrist = linkage_of(body.model).to_pose(posture), workspace.to_user(posture.position)
        held = tuple(replace(contact, last=max(contact.first, contact.last)) for contact in contacts)
        hands.append(HandTrack(body.model.scaled(workspace.scale), pose, wrist, held))

    parts = [PartTrack(subject.name, workspace.motion_to_user(frames.prop))]
    if frames.piece is not None and workspace.parts.cap_piece is not None:
        parts.append(PartTrack(subject.pieces[workspace.parts.cap_piece].name, workspace.motion_to_user(frames.piece)))
    performer, table = workspace.performer, workspace.table_height
    stage = Stage(
        table_height=None if table is None else float(workspace.origin[2] + workspace.scale * table),
        mid_air=table is None,
        performer=replace(
            performer, position=workspace.to_user(performer.position), size=performer.size * workspace.scale
        ),
    )
    markers = tuple(Marker(name, frame_at(time)) for name, time in sorted(timeline.markers, key=lambda mark: mark[1]))
    return Clip(
        request.prompt,
        int(request.seed),
        draw.source,
        request.fps,
        tuple(hands),
        tuple(parts),
        markers,
        draw.check,
        stage,
        targets=tuple(workspace.targets),
    )
