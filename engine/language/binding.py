"""A clause's meaning with each of its nouns and pronouns tied to an object of the scene."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from ..errors import HandfulError
from .anaphora import CUPS, POURERS, Anaphora, is_patient, unclear
from .caps import cap_in
from .clauses import Clause
from .examples import known_noun
from .history import History, Reference
from .lookup import containers_of, named_objects, possible_objects
from .mentions import check_single
from .names import Names
from .nouns import stated_kind, telling_words
from .performers import Speakers
from .phrases import Parse, Phrase, category_of, parse_clause
from .referents import Referents
from .semantics import Meaning, read_clause, unused
from .senses import TOOLS, VESSELS, resolve
from .suitability import Identity, check_can_be_handled, identify, suitability
from .targets import AIMED_BY, CANNOT_BE_FILLED, is_destination

_BREWS = ("tea", "coffee", "water")  # what a teapot or a kettle holds
# The senses that need no word for what they are done with, and the action whose tool that is.
_OF_ONE_TOOL = {"type": "type", "sweep": "sweep", "fire": "fire", "shoot": "fire", "trigger": "fire"}
_UNAIMED_TOOLS = ("peel", "drill", "screw", "brush", "photograph", "cook")  # which have an object, but no target


class Binder:
    """Finds the prop of each clause, and reads the clause for that prop."""

    def __init__(
        self, names: Names, clauses: Sequence[Clause], history: History, speakers: Speakers, kinds: Mapping[str, str]
    ) -> None:
        """`kinds` are those that a list of steps gives to props, by their names."""
        self.names, self.history = names, history
        self.referents = Referents(names, history, speakers, {word for clause in clauses for word in clause.words})
        self._readings: dict[tuple[Clause, str], Meaning] = {}
        # The whole prompt says what the selection is, so that "use it" can come before the noun.
        nouns = [phrase for clause in clauses for phrase in self._nouns(self.reading(clause))]
        own = [phrase for phrase in nouns if names.prop in possible_objects(phrase, names)]
        self._identities = {names.prop: identify(own, names)}
        for prop, kind in kinds.items():
            self._identities[prop] = replace(self.identity(prop), kind=kind)

    def identity(self, prop: str) -> Identity:
        if prop not in self._identities:
            self._identities[prop] = identify([], self.names.about(prop))
        return self._identities[prop]

    def read(self, clause: Clause, prop: str) -> Meaning:
        """Return the meaning of a clause for a prop."""
        if (clause, prop) not in self._readings:
            self._readings[clause, prop] = read_clause(clause, self.names.about(prop))
        return self._readings[clause, prop]

    def reading(self, clause: Clause) -> Meaning | None:
        """Return the meaning of a clause before its prop is known, or else for the selection.

        None if it has neither.
        """
        for prop in ("" if self.names.others else self.names.prop, self.names.prop):
            try:
                return self.read(clause, prop)
            except HandfulError:
                continue
        return None

    def _nouns(self, meaning: Meaning | None) -> list[Phrase]:
        """Return the nouns for the prop.

        "Pour a glass" says what is poured into, if the selection is known to be a vessel.
        """
        if meaning is None:
            return []
        is_measure = meaning.sense in TOOLS and (self.names.prop_kind or self.history.entries)
        nouns = (phrase for phrase in meaning.props if phrase.category != "it")
        return [p for p in nouns if not (is_measure and p.article == "a" and not p.preposition)]

    def bind(
        self, clause: Clause, performer: str, taken: Collection[str], is_together: bool
    ) -> tuple[str, Reference, Meaning]:
        """Return a clause's prop, how it speaks of it, and its meaning. `taken` are the props of simultaneous steps."""
        context = self._named_in(clause.context)
        anaphora = Anaphora(self.history, self.names.prop, self.identity, self.referents.owners, context)
        last = self.history.last
        clause = self._with_hammer(clause, performer)
        first = self.reading(clause)
        if first is None or not all(possible_objects(noun, self.names) for noun in self._nouns(first)):
            first = self.read(clause, last.prop if last else self.names.prop)  # "scan the horizon" needs the kind
        prop, reference = self._prop(first, performer, taken, is_together, anaphora)
        meaning = self.read(clause, prop)
        self._check_one_prop(meaning, first, prop, performer, taken)
        if prop != self.names.prop and all(entry.prop != prop for entry in self.history.entries):
            check_can_be_handled(meaning, self.identity(prop), prop)
        return prop, reference, self._with_objects(meaning, prop, performer, anaphora)

    def _with_hammer(self, clause: Clause, performer: str) -> Clause:
        """Return "tap the chisel" as a blow, if a hammer is at hand."""
        reading = self.reading(clause)
        at_hand = self.history.held_by(performer) if self.history.entries else [self.names.prop]
        hammers = [name for name in at_hand if self.identity(name).kind == "hammer"]
        if not hammers or reading is None or reading.sense != "tap" or reading.parse.has("with"):
            return clause
        is_other = any(p.category != "it" and hammers[0] not in possible_objects(p, self.names) for p in reading.props)
        return replace(clause, words=("hit", *clause.words[1:])) if is_other else clause

    def _named_in(self, words: Sequence[str]) -> list[str]:
        phrases = parse_clause(tuple(words), self.names.about("")).phrases if words else ()
        options = (named_objects(phrase, self.names) for phrase in phrases if phrase.is_object)
        return [names[0] for names in options if len(names) == 1]

    def _prop(
        self, meaning: Meaning, performer: str, taken: Collection[str], is_together: bool, anaphora: Anaphora
    ) -> tuple[str, Reference]:
        names, parse = self.names, meaning.parse
        others = [phrase for phrase in parse.phrases if phrase.words and phrase not in meaning.props]
        options = (named_objects(phrase, names) for phrase in others if phrase.is_object)
        excluded = {found[0] for found in options if len(found) == 1}
        if nouns := self._nouns(meaning) or self._raised_glass(meaning) or self._named_tools(meaning, others):
            return self.referents.prop(nouns[0], performer, {*taken, *excluded}), "noun"
        has_pronoun = any(phrase.category == "it" for phrase in meaning.props)
        for phrase in (phrase for phrase in meaning.props if phrase.words == ("both",)):
            check_single(phrase)
        if has_pronoun and meaning.sense in ("put_down", "drop") and (cap := self._cap_taken_off()):
            return self.referents.prop(cap, performer, excluded), "pronoun"
        if not has_pronoun or any(phrase.words == ("them",) for phrase in meaning.props):
            excluded.update(taken)
        into = [
            p for p in others if p.category == "it" and meaning.sense == "pour" and is_destination(parse, p, "pour")
        ]
        if into and (filled := anaphora.place(into[0], "pour", None)) is not None:
            excluded.add(filled)
        if not has_pronoun and (vessel := self._vessel_of(meaning, excluded, performer)) is not None:
            return vessel, "noun"
        prop = anaphora.prop(meaning, performer, excluded, is_together)
        prop = self._better_suited(meaning, prop, has_pronoun, excluded)
        if into and not has_pronoun and self.identity(prop).kind not in POURERS:
            raise HandfulError(CANNOT_BE_FILLED)
        return prop, "pronoun" if has_pronoun else "implied"

    def _better_suited(self, meaning: Meaning, prop: str, has_pronoun: bool, excluded: Collection[str]) -> str:
        """Return the door of "turn the handle and open it", and the scene's one keyboard or gun for a bare verb."""
        names = self.names
        if meaning.sense in ("open", "close") and prop in names.pieces and "control" in names.sorts(prop):
            return names.pieces[prop].whole
        if meaning.sense in _OF_ONE_TOOL and not has_pronoun and not suitability(meaning.sense, self.identity(prop)):
            tools = (name for name in names.others if stated_kind(name) or "qwerty" in names.sorts(name))
            tools = (name for name in tools if name not in excluded and name not in names.pieces)
            suited = [name for name in tools if suitability(_OF_ONE_TOOL[meaning.sense], self.identity(name)) > 1]
            return suited[0] if len(suited) == 1 else prop
        return prop

    def _cap_taken_off(self) -> Phrase | None:
        """Return the cap that the last clause took off by name, if it is an object: "twist off the lid and put it
        down".
        """
        last = self.history.last
        cap = cap_in(last.meaning.parse, self.names) if last and last.step.action == "open" else None
        return cap if cap and named_objects(cap, self.names) else None

    def _named_tools(self, meaning: Meaning, phrases: list[Phrase]) -> list[Phrase]:
        """Return the phrases that name an action's tool, after any preposition: "scroll through the phone"."""
        if meaning.sense not in TOOLS or meaning.sense == "pour" or meaning.props:
            return []
        tools = (p for p in phrases if p.category in TOOLS[meaning.sense] and p.article != "a")
        return [
            p for p in tools if p.preposition not in AIMED_BY.get(meaning.sense, ()) and named_objects(p, self.names)
        ]

    def _raised_glass(self, meaning: Meaning) -> list[Phrase]:
        """Return the vessel of a set phrase such as "raise your glass", if the scene has one of that name."""
        vessels = [p for p in meaning.parse.governed_by("") if p.is_idiom and p.category in VESSELS.split()]
        held = [name for name in self.history.holders() if self.identity(name).kind in CUPS]
        is_settled = bool(held) or self.identity(self.names.prop).kind in CUPS
        if meaning.sense != "toast" or not vessels or not named_objects(vessels[0], self.names):
            return []
        return vessels if vessels[0].article != "a" and (self.names.roster.named or not is_settled) else []

    def _vessel_of(self, meaning: Meaning, excluded: Collection[str], performer: str) -> str | None:
        """Return the object that is named after what is poured or drunk: "Milk Carton" for "pour the milk"."""
        if meaning.sense not in ("pour", "drink") or not self.names.others:
            return None
        emptied = {entry.prop for entry in self.history.entries if entry.step.action == "pour"}
        at_hand = self.history.held_by(performer) if self.history.entries else [self.names.prop]
        at_hand = [name for name in at_hand if name not in emptied or self.identity(name).kind == "teapot"]
        for phrase in meaning.parse.governed_by("", "of", "with"):
            if phrase.category not in ("liquid", "food"):
                continue
            if any(self._may_hold(name, phrase, meaning.sense) for name in at_hand if name not in excluded):
                return None
            unsuited = CUPS if meaning.sense == "pour" else ("teapot", "pitcher")  # "the tea" is not from "Tea Cup"
            is_bare = bool(self.history.entries) or self.names.prop_kind not in TOOLS[meaning.sense]
            found = [name for name in containers_of(phrase, self.names) if stated_kind(name) not in unsuited]
            found += [
                name
                for name in named_objects(phrase, self.names)
                if name == self.names.prop or (is_bare and stated_kind(name) in (None, "food"))
            ]
            found = [name for name in found if name not in excluded]
            if found and not (meaning.sense == "drink" and emptied):
                familiar = (*self.history.held_by(performer), self.names.prop)
                name = next((name for name in familiar if name in found), None)
                return name or self.names.closest(phrase.words, found)[0]
        return None

    def _may_hold(self, name: str, content: Phrase, sense: str) -> bool:
        """Return whether an object is a vessel whose name and kind do not speak against what is poured or drunk."""
        kind = self.identity(name).kind
        liquids = _BREWS if kind == "teapot" else [word for word in telling_words(name) if known_noun(word) == "liquid"]
        return kind in TOOLS[sense] and (not liquids or content.words[-1] in liquids)

    def _check_one_prop(
        self, meaning: Meaning, first: Meaning, prop: str, performer: str, taken: Collection[str]
    ) -> None:
        """Refuse a clause that handles a second object: "wipe the mug with the apple"."""
        chosen = [phrase.words for phrase in self._nouns(first)[:1]]
        for phrase in meaning.props:
            if phrase.category == "it":  # "wipe the mug with it", "pick it up with the tongs"
                is_tool = any(other.preposition in ("with", "using") for other in meaning.props)
                known = self.history.last.prop if self.history.last else self.names.prop
                if chosen and is_tool and meaning.sense not in TOOLS and known not in (prop, ""):
                    raise unclear(meaning, [prop, known])
            elif phrase.words not in chosen:
                is_own = prop != self.names.prop and prop in possible_objects(phrase, self.names)
                if not is_own and (other := self.referents.prop(phrase, performer, taken)) != prop:
                    raise unclear(meaning, [prop, other])

    def _with_objects(self, meaning: Meaning, prop: str, performer: str, anaphora: Anaphora) -> Meaning:
        """Return the meaning with a token in place of each pronoun, and of each noun that leaves a choice."""
        view = self.names.about(prop)
        action = resolve(meaning.sense, self.identity(prop).kind)
        bound: dict[Phrase, Phrase] = {}
        for phrase in meaning.parse.phrases:
            name = None
            if phrase.category == "it":
                name = self._pronoun_object(phrase, meaning, action, prop, anaphora)
            elif not phrase.words or phrase in meaning.props:
                continue
            elif phrase.is_object or self._is_named_place(phrase, view):
                name = self.referents.place(phrase, prop, performer)
            elif self.names.roster.performer(phrase.determiner) not in (None, performer):  # "to Ben's lips"
                raise unused(self.names.spoken(phrase.all_words), meaning.text)
            if name is not None:
                determiner = phrase.determiner if phrase.article == "a" and phrase.determiner != "another" else "the"
                token = replace(phrase, determiner=determiner, words=(self.names.token(name),), is_idiom=False)
                bound[phrase] = replace(token, category=category_of(token, view))
        parse = Parse(meaning.parse.verb, tuple(bound.get(phrase, phrase) for phrase in meaning.parse.phrases))
        props = tuple(phrase for phrase in meaning.props if phrase not in bound)
        return replace(meaning, parse=parse, props=props, extra=tuple(bound.get(p, p) for p in meaning.extra))

    @staticmethod
    def _is_named_place(phrase: Phrase, view: Names) -> bool:
        """Return whether a noun that matched an example's "the bowl" is an object of the scene."""
        is_thing = replace(phrase, is_idiom=False).is_object
        return (
            is_thing and phrase.article != "a" and (view.names_other(phrase.words) or phrase.category in CUPS | POURERS)
        )

    def _pronoun_object(
        self, phrase: Phrase, meaning: Meaning, action: str | None, prop: str, anaphora: Anaphora
    ) -> str | None:
        """Return the other object that a pronoun stands for. None if it is the prop, or only what the prop holds."""
        if phrase.words == ("something",):
            return None
        if phrase in meaning.props:
            is_only = len(meaning.props) == 1 and self.identity(prop).kind in TOOLS.get(action or "", ())
            return anaphora.place(phrase, action, prop) if is_only and is_patient(phrase, meaning, action) else None
        is_aimed = phrase.preposition in (*AIMED_BY.get(action or "", ()), "with", "using") or action in _UNAIMED_TOOLS
        if not (is_aimed or is_destination(meaning.parse, phrase, action or "")):
            return None
        name = anaphora.place(phrase, action, prop)
        if name is None and (phrase.preposition or prop != self.names.prop) and action != "pour":
            raise HandfulError(f'Handful cannot tell what "{phrase.words[0]}" is in "{meaning.text}"; name the object.')
        return name
