"""The one object that a noun stands for, given who speaks of it and what has been handled."""

from __future__ import annotations

from collections.abc import Collection

from ..errors import HandfulError
from .history import History
from .lookup import named_objects, possible_objects, singular
from .mentions import check_same_object, check_single, not_in_scene
from .names import Names
from .nouns import noun_category, stated_kind, telling_words
from .performers import Speakers
from .phrases import Phrase
from .plan import KINDS
from .senses import VESSELS
from .words import OWNERS, name_words

_GLASSES = ("mug", "cup", "wineglass")
_ANOTHER = ("other", "another")


class Referents:
    """Resolves nouns, and remembers whose each object is and what the selection has been called."""

    def __init__(self, names: Names, history: History, speakers: Speakers, words: Collection[str]) -> None:
        self.names, self.history, self.speakers = names, history, speakers
        self._is_selection_spelled = names.token(names.prop) in words  # its whole name is in the prompt
        self.owners: dict[str, str] = {}  # the performer that each object has been said to belong to
        self._aliases: list[Phrase] = []  # the nouns that have stood for the selection

    def prop(self, phrase: Phrase, performer: str, taken: Collection[str]) -> str:
        """Return the object that a clause handles. Of several that fit, one that is not `taken`."""
        names = self.names
        check_single(phrase)
        options = possible_objects(phrase, names)
        if not options:
            raise not_in_scene(phrase, names)
        name = self._choose(phrase, options, performer, taken)
        if name == names.prop and not names.marked(phrase.words[-1]):
            self._aliases.append(phrase)
            check_same_object(self._aliases[0], phrase, names)
        return name

    def place(self, phrase: Phrase, prop: str, performer: str) -> str | None:
        """Return the object that another of the clause's nouns stands for. None leaves that to its name alone."""
        names, view = self.names, self.names.about(prop)
        is_owned = self.speakers.owner(phrase.determiner, performer) is not None
        options = [name for name in named_objects(phrase, names) if is_owned or name != prop]
        if not options and phrase.category in KINDS - {"food"} and phrase.article != "a":
            is_alias = any(alias.words[-1] == phrase.words[-1] for alias in self._aliases)
            is_vague = names.prop_kind is None and not is_alias and not view.other(phrase.words, phrase.category)
            options = [name for name in possible_objects(phrase, names) if is_owned or name != prop]
            options = [name for name in options if name != names.prop or is_alias or names.prop_kind or is_vague]
            options = [name for name in options if name] if not view.is_prop(phrase.words) else []
        elif len(options) == 1 and not is_owned and "other" not in phrase.words:
            return None
        if not options:
            if phrase.determiner in OWNERS:
                raise view.missing((phrase.determiner, *phrase.words))
            return None
        return self._choose(phrase, options, performer, (), prop)

    def vessel(self, performer: str, noun: tuple[str, ...] = ()) -> str:
        """Return what a performer clinks or drinks with: a vessel in the hand, or else their own that fits the noun."""
        names, history = self.names, self.history
        kinds = {name: stated_kind(name) for name in (names.prop, *names.others) if name}
        vessels = [name for name, kind in kinds.items() if kind in VESSELS.split()]
        glasses = [name for name in vessels if kinds[name] in _GLASSES]
        poured = {entry.prop for entry in history.entries if entry.step.action == "pour"}
        held = [name for name in history.held_by(performer) if name in vessels and name not in poured]
        is_any = noun in ((), ("glasses",), ("drinks",))  # people clink glasses with mugs and cans too
        phrase = Phrase("", "the", ("glass",), "cup") if is_any else Phrase("", "the", noun, noun_category(noun))
        options = [name for name in possible_objects(singular(phrase, names) or phrase, names) if name in vessels]
        if is_any and held and set(held).isdisjoint(options):
            return min(held, key=lambda name: name not in glasses)
        if is_any and (len(options) < 2 or noun != ("glasses",)):
            options = glasses if len(glasses) > 1 else vessels
        if not options:
            raise names.missing(phrase.words)
        return self.belonging(performer, options, names.spoken(phrase.words))

    def belonging(self, owner: str, options: list[str], noun: str) -> str:
        """Return the option that is a performer's: said to be, in their hand, named after them, or nearest."""
        holders = self.history.holders()
        own_words = set(telling_words(owner)) - {"rig"}
        free = [name for name in options if self.owners.get(name, owner) == owner]
        ranked = (
            [name for name in free if name in self.owners],
            [name for name in holders if name in free and holders[name] == owner],
            [name for name in free if own_words & set(name_words(name))],
            self._by_distance([name for name in free if name not in holders], owner),
            [name for name in options if holders.get(name) == owner],
            free if len(options) == 1 else [],
        )
        name = next((names[0] for names in ranked if names), None)
        if name is None:
            raise HandfulError(f'There is no "{noun}" left for {owner or "the performer"} in the scene.')
        self.owners[name] = owner
        return name

    def _by_distance(self, options: list[str], performer: str) -> list[str]:
        order = {name: place for place, name in enumerate(self.names.roster.nearest[performer])}
        return sorted(options, key=lambda name: (order.get(name, len(order)), name))

    def _choose(
        self, phrase: Phrase, options: list[str], performer: str, taken: Collection[str], beside: str | None = None
    ) -> str:
        """Return one of the objects that fit a noun equally.

        `beside` is the clause's prop, if the noun is another's.
        """
        names, history = self.names, self.history
        said = set(phrase.words[:-1]) - names.words_of_named(phrase.words) | {phrase.determiner}
        if not said.isdisjoint(_ANOTHER):
            return self._another(phrase, options, beside)
        if (owner := self.speakers.owner(phrase.determiner, performer)) is not None:
            names.check_picked(phrase.words, options[0], options)
            return self.belonging(owner, options, names.spoken(phrase.words))
        holders = history.holders()
        options = [name for name in options if name not in taken] or options
        if whole := [name for name in options if names.fits(phrase.words).get(name, (0, -1))[1] == 0]:
            # "The bottle" is Bottle, and not Water Bottle unless that is selected and is called nothing else.
            options = whole + [names.prop] * (
                names.prop in set(options) - set(whole) and not self._is_selection_spelled
            )
        if phrase.article == "a":  # "Ben takes a glass" that nobody has
            options = [name for name in options if holders.get(name, performer) == performer] or options
        exact = [name for name in options if not phrase.determiner and name_words(name) == list(phrase.words)]
        is_guest = performer != names.roster.own and phrase.article == "a"
        familiar = (
            *exact * bool(history.entries),
            *history.held_by(performer),
            *history.recent(),
            *[names.prop] * (not is_guest),
        )
        name = next((name for name in familiar if name in options), None)
        if name is None:
            copies = names.closest(phrase.words, options)
            name = self._by_distance(copies, performer)[0] if len(names.roster.nearest) > 1 else copies[0]
        if name != names.prop or history.entries or not said.isdisjoint(("second", "third")):
            names.check_picked(phrase.words, name, options)
        return name

    def _another(self, phrase: Phrase, options: list[str], beside: str | None) -> str:
        """Return the object of "the other mug": not the one that was last spoken of, or else not the selection."""
        names = self.names
        known = (beside, *self.history.recent(), names.prop)
        first = next((name for name in known if name and (name in options or self._is_like(name, options[0]))), None)
        rest = [name for name in options if name != first]
        if first is None or not rest or (len(rest) > 1 and phrase.determiner != "another"):
            spoken = names.spoken(phrase.all_words[bool(phrase.preposition) :])
            raise HandfulError(f'Handful cannot tell which object "{spoken}" is; use its name.')
        return names.closest(phrase.words, rest)[0]

    @staticmethod
    def _is_like(name: str, other: str) -> bool:
        return telling_words(name) == telling_words(other) or stated_kind(name) == (stated_kind(other) or "")
