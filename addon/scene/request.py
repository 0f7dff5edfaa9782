"""A request, completed with its performers: who they are, where they stand, and the hands that they already have."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import bpy

from ...engine.request import Request
from ...engine.scene.performer import Performer
from ..character.casting import Cast, cast, contact_seconds, default_character
from ..character.mappings import settings_of
from .hands import read_scale
from .performer import find_performer, read_performer
from .starts import StartReader


def with_performers(
    context: bpy.types.Context, request: Request, starts: StartReader, former: Sequence[bpy.types.Object] = ()
) -> tuple[Request, dict[str, bpy.types.Object]]:
    """Return the completed request, and the armatures of its characters by HandStart.performer.

    What the request itself says comes first. `former` characters performed the take that is being redrawn.
    """
    scene, survey, mentions, stage = context.scene, starts.survey, starts.mentions, request.stage
    figure = find_performer(survey, survey.box(mentions.subject.pieces).mean(axis=0))
    characters = _characters(context, request, starts, former, unasked=figure is None)
    pieces = [piece for prop in mentions.handled for piece in prop.pieces]
    casts = {
        name: cast(context, armature, survey.box(pieces), request, pieces) for name, armature in characters.items()
    }
    if figure and not stage.performer:
        stage = replace(stage, performer=read_performer(scene, figure))
    request = replace(request, stage=stage)

    def placed(request: Request) -> Request:
        found = {name: _performer(scene, request, name, each, starts) for name, each in casts.items()}
        lead = found.pop("", request.stage.performer)
        return replace(
            request, stage=replace(request.stage, performer=lead, partners=(*stage.partners, *found.values()))
        )

    request = placed(request)
    for name in ("", *(partner.name for partner in request.stage.partners)):
        request = starts.add(request, name, characters.get(name))
    request = placed(request)  # a prop that is already in a hand goes on from where the body is now
    if "" in casts and request.stage.performer:
        request = replace(request, scale=request.stage.performer.hand_scale)
    if request.source == "auto" and any(each.view for each in casts.values()):  # the networks know of no camera
        request = replace(request, source="scripted")
    return request, characters


def _performer(scene: bpy.types.Scene, request: Request, name: str, character: Cast, starts: StartReader) -> Performer:
    """Return a character as a performer.

    The hands have the size of the character's, unless they go on from an earlier clip.
    """
    rigs = list(starts.rigs.get(name, {}).values())
    own = (None if name else request.scale) or character.hand_scale * request.hand_size
    return replace(
        character.performer(contact_seconds(request)), hand_scale=read_scale(scene, rigs[-1]) if rigs else own
    )


def _characters(
    context: bpy.types.Context, request: Request, starts: StartReader, former: Sequence[bpy.types.Object], unasked: bool
) -> dict[str, bpy.types.Object]:
    """Return those whom the prompt names, those who hold its props, and the one who does what it gives to nobody."""
    mentions, succession, settings = starts.mentions, starts.succession, settings_of(context.scene)
    named, read = {each.name: each for each in mentions.characters}, mentions.outline
    targets = [root for target in mentions.targets for root in target.roots]
    holders, others = succession.holders(mentions.roots), succession.holders(targets)
    if settings and not settings.performs:
        holders, others, former = [], [], []
    if request.stage.performer:
        lead = None
    elif read and "" not in read.actors:
        lead = named.get(next(iter(read.actors)))
    else:
        recipients = [named[name] for name in read.recipients if name in named] if read else []

        def first(armatures: Sequence[bpy.types.Object]) -> bpy.types.Object | None:
            return next((each for each in armatures if each not in recipients and each in starts.survey), None)

        def default(unasked: bool) -> bpy.types.Object | None:
            return default_character(context, starts.survey, mentions.subject, request, unasked, recipients)

        lead = first(holders) or default(False) or first([*former, *others]) or (default(True) if unasked else None)
    partners = [each for each in (*named.values(), *holders, *others) if each != lead and each in starts.survey]
    return ({"": lead} if lead else {}) | {each.name: each for each in partners}
