"""The props, targets and characters that a prompt involves."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import bpy
import numpy as np

from ...engine.errors import HandfulError
from ...engine.language.caps import names_a_cap
from ...engine.language.nouns import telling_words
from ...engine.outline import Outline, first_handled, outline
from ...engine.request import Request
from .. import names
from ..character.casting import named_character, ranked_characters, shown_armatures
from ..character.mappings import belongings, bending, character_of
from ..takes import history
from ..takes.record import Take
from .nameable import at_hand, by_distance, named_objects, namesakes, said
from .prop import PropObjects, find_prop, is_detail, is_shown, whole_of
from .survey import Survey, has_geometry
from .units import current_frame, frame_rate, metres_per_unit
from .whole import find_mounted, find_whole

MOST_UNNAMED = 200  # the nearest objects among which "the pot" is looked for when nothing is selected


@dataclass(frozen=True, eq=False)
class Mentions:
    subject: PropObjects  # what "it" stands for at first
    handled: list[PropObjects]  # which need not include the subject
    targets: list[PropObjects] = field(default_factory=list)
    characters: list[bpy.types.Object] = field(default_factory=list)  # the armatures that the prompt names
    outline: Outline | None = None  # None if the prompt did not have to be read, or is one that the engine will refuse

    @property
    def props(self) -> list[PropObjects]:
        """The subject first."""
        return [self.subject, *(prop for prop in (*self.handled, *self.targets) if prop is not self.subject)]

    @property
    def roots(self) -> list[bpy.types.Object]:
        """Those of the props that are handled."""
        return [root for prop in self.handled for root in prop.roots]


class MentionFinder:
    """Matches a prompt with the scene, which must be at the clip's first frame."""

    def __init__(
        self,
        context: bpy.types.Context,
        survey: Survey,
        takes: list[Take],
        loose: set[bpy.types.Object],
        prompt: str,
        follows: bool = False,
    ) -> None:
        """If hands are to follow the selection's own motion, a door is a prop by itself."""
        self._find = find_prop if follows else find_whole
        self._context, self._survey, self._takes, self._loose, self._prompt = context, survey, takes, loose, prompt
        self._said = said(survey.objects, prompt)
        self._characters = ranked_characters(context, shown_armatures(self._said))
        self._bodies = {each: {each, *belongings(survey.scene, each)} for each in self._characters}

    def find(self, selection: list[bpy.types.Object], request: Request, may_reselect: bool) -> Mentions:
        """Find the objects that a prompt names.

        With `may_reselect`, the prompt's first prop stands in for a selection that the prompt makes no use of.
        """
        if may_reselect and not any(map(self._could_be_prop, selection)):
            selection = self._unselected(request, selection) or selection
        found = self._around(self._find(self._survey, selection, self._loose), request)
        if may_reselect and found.subject not in (*found.handled, *found.targets):
            return self._around(self._find(self._survey, found.handled[0].selection, self._loose), request)
        return found

    def _could_be_prop(self, obj: bpy.types.Object) -> bool:
        return any(map(has_geometry, self._survey.family(obj))) and not self._is_character(obj)

    def _is_character(self, obj: bpy.types.Object) -> bool:
        """Return whether an object is a character's armature or skin, or has such an armature under it."""
        armatures = (member for member in self._survey.family(obj)[1:] if member.type == "ARMATURE")
        return any(character_of(self._survey.scene, each) for each in (obj, *armatures))

    def _unselected(self, request: Request, selection: list[bpy.types.Object]) -> list[bpy.types.Object]:
        """Return a selection for the prompt's first prop, or else for the prop that was held last."""
        survey, scene = self._survey, self._survey.scene
        character = next(iter(self._characters), None) or named_character(self._context)
        box = survey.box([character]) if character else np.array([scene.cursor.location] * 2)
        ignored = {obj for body in self._bodies.values() for obj in body}
        ignored.update(belongings(scene, character) if character and character not in self._bodies else ())
        objects = by_distance(survey, box)
        named = self._choices(named_objects(objects, self._prompt, ignored))
        choices = named | self._choices(obj for obj in objects[:MOST_UNNAMED] if obj not in ignored)
        performers = self._performers(request, self._characters, list(choices.values()))
        try:
            first = choices[first_handled(self._prompt, list(choices), performers)]
        except HandfulError:
            last = history.last_held(self._takes, current_frame(scene))
            is_doll = any(map(self._is_character, selection))
            if (held := [obj for obj in last if obj in survey]) or is_doll or not named:
                return held
            raise
        return self._whole(first)

    def _around(self, subject: PropObjects, request: Request) -> Mentions:
        survey, box = self._survey, self._survey.box(subject.pieces)
        dolls = {*subject.members, *(armature for piece in subject.pieces for armature in bending(piece))}
        characters = [each for each in self._characters if each not in dolls]
        ignored = {obj for each in characters for obj in self._bodies[each]}
        # A cup on the selected tray can be named, and the selected teapot's lid cannot.
        ignored |= {obj for obj in (*subject.selection, *subject.members) if not self._stands_apart(obj, subject)}
        ignored |= namesakes(self._said, self._prompt, subject)
        in_order = sorted(self._said, key=survey.gap_to(box))
        named = self._choices(named_objects(in_order, self._prompt, ignored))
        nearby = at_hand(survey, box, [survey.box([each]) for each in characters])
        near = self._choices(obj for obj in nearby if obj not in ignored)
        if not (named or characters or self._takes or any(map(self._is_compound, near.values()))):
            return Mentions(subject, [subject])
        choices = named | near
        performers = self._performers(request, characters, [subject.selection[0], *choices.values()])
        caps = [obj.name for obj in subject.pieces if obj != subject.selection[0] and names_a_cap(obj.name)]
        own = (
            subject.assembly.links if subject.assembly and subject.assembly.moving else [o.name for o in subject.pieces]
        )
        pieces = sorted(own, key=lambda name: name != subject.selection[0].name)
        try:
            read = outline(self._prompt, subject.name, [*choices, *caps], performers, frame_rate(survey.scene), pieces)
        except HandfulError:  # the engine gives the reason, with the same names to go by
            return Mentions(subject, [subject], [], characters)
        cast = [each for each in characters if each.name in (*read.actors, *read.recipients)]
        used = {choices[name] for name in (*read.handled, *read.targets) if name in choices}
        if subject.name in (*read.handled, *read.targets) and used.intersection(subject.selection):
            subject = self._find(survey, [obj for obj in subject.selection if obj not in used], self._loose)
        props = self._props(
            subject, {name: choices[name] for name in (*read.handled, *read.targets) if name in choices}
        )
        handled = list({id(props[name]): props[name] for name in read.handled if name in props}.values())
        targets = [props[name] for name in read.targets if name in props and props[name] not in handled]
        return Mentions(props[subject.name], handled or [props[subject.name]], targets, cast, read)

    def _props(self, subject: PropObjects, objects: dict[str, bpy.types.Object]) -> dict[str, PropObjects]:
        """Return the prop of each name that has a surface. One that hangs under another is no part of that one."""
        survey = self._survey
        selections = {subject.name: subject.selection} | {name: self._whole(obj) for name, obj in objects.items()}
        found: dict[str, PropObjects] = {}
        for name, selection in selections.items():
            with suppress(HandfulError):
                prop = subject if name == subject.name else self._find(survey, selection, self._loose)
                found[name] = next((other for other in found.values() if set(other.roots) & set(prop.roots)), prop)
        roots = {root for prop in found.values() for root in prop.roots}
        for prop in {id(prop): prop for prop in found.values()}.values():
            if inner := roots.intersection(prop.members).difference(prop.roots):
                with suppress(HandfulError):
                    outer = self._find(survey.detaching(inner), prop.selection, self._loose)
                    found |= {name: outer for name, each in found.items() if each is prop}
        return found

    def _whole(self, obj: bpy.types.Object) -> list[bpy.types.Object]:
        """Return a selection for the prop that an object is a part of. A cap does not give that prop its name."""
        selection = [obj] if obj in self._loose else list(dict.fromkeys([obj, whole_of(self._survey, obj)]))
        return selection[::-1] if names_a_cap(obj.name) else selection

    def _stands_apart(self, member: bpy.types.Object, subject: PropObjects) -> bool:
        """Return whether a member of the subject is one that the prompt says, and that would be a prop by itself."""
        if member == subject.selection[0] or member not in self._said or subject.is_built_in(member):
            return False
        if member in subject.selection:  # a teapot and a cup that are selected together
            return not (is_detail(member) or set(telling_words(member.name)) & set(telling_words(subject.name)))
        with suppress(HandfulError):
            return not set(find_mounted(self._survey, self._whole(member), self._loose).roots) & set(subject.roots)
        return False

    def _is_compound(self, obj: bpy.types.Object) -> bool:
        """Return whether there is more to read of an object, as a prop, than its surface."""
        return bool(obj.parent or obj.vertex_groups or self._survey.family(obj)[1:])

    def _choices(self, objects: Iterable[bpy.types.Object]) -> dict[str, bpy.types.Object]:
        """Return, by name, the user's visible objects that have a surface or hold others."""
        return {
            obj.name: obj
            for obj in objects
            if (has_geometry(obj) or (obj.type == "EMPTY" and self._survey.family(obj)[1:]))
            and is_shown(obj)
            and not names.role(obj)
        }

    def _performers(
        self, request: Request, characters: list[bpy.types.Object], objects: list[bpy.types.Object]
    ) -> dict[str, list[str]]:
        """Return the names of some objects, from the nearest to the furthest, for each performer's name."""
        given, unit = (request.stage.performer, *request.stage.partners), metres_per_unit(self._survey.scene)
        boxes = {each.name: np.array([each.position / unit] * 2) for each in given if each and each.name}
        boxes |= {each.name: self._survey.box([each]) for each in characters}
        gaps = {name: self._survey.gap_to(box) for name, box in boxes.items()}
        return {name: [obj.name for obj in sorted(objects, key=gap)] for name, gap in gaps.items()}
