"""Which of the scene's objects a few words point to."""

from __future__ import annotations

import re
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property

from ..errors import HandfulError
from .directions import directions_of, is_direction
from .examples import known_noun, known_verb
from .extents import spoken_extent
from .nouns import CAPS, MATERIALS, kind_of_name, noun_of_name, object_words, stated_kind, telling_words
from .plan import KINDS
from .quotes import text_of
from .roster import Roster
from .sorts import FIXTURE, PIECE_SORTS, listed_sorts, name_sorts
from .words import APOSTROPHE_S, listed, noun_forms, same_noun, shortened, word_set

MOST_SPELLED_WORDS = 12  # of an object's name, as a prompt spells it
# Two of these never describe the same object, so "the bottom shelf" is not "Top Shelf".
CONTRASTS = tuple(
    map(
        word_set,
        (
            "top bottom middle upper lower",
            "left right",
            "front back",
            "big small large little",
            "red green blue yellow black white",
        ),
    )
)
SYNONYMS = {"upper": "top", "lower": "bottom", "large": "big", "little": "small", "l": "left", "r": "right"}
ORDINALS = {"first": 1, "second": 2, "third": 3, "one": 1, "two": 2, "three": 3}
PLACINGS = word_set("other next last near nearest closest far farthest furthest empty full")
_FOLDING = (None, "box", "phone", "knife", "tool")  # the kinds that may have a joint if they have several pieces
FAMILIES = tuple(
    map(word_set, ("mug cup wineglass", "teapot pitcher", "bottle jar", "pistol rifle", "torch flashlight"))
)


def alike(first: str | None, second: str | None) -> bool:
    """Return whether people would call one kind by the other's name."""
    return first is not None and (first == second or any({first, second} <= family for family in FAMILIES))


def _is_own_thing(word: str) -> bool:
    is_thing = known_noun(word) in (KINDS - {"food"}) | {"thing"} or word in CAPS
    return is_thing and word not in MATERIALS


def _nouns(words: Sequence[str]) -> list[str]:
    return [word for word in words if word.isalpha() and len(word) > 1 and word not in ORDINALS] or [*words]


@dataclass(frozen=True)
class Piece:
    """A moving piece that no object is named after."""

    whole: str  # the name of the object that has it
    words: str  # as the prompt says: "left door"


class Names:
    """The names of the scene's objects and performers, seen from one prop. `prop` is empty if there is none."""

    def __init__(
        self, prop: str, others: Sequence[str], roster: Roster | None = None, inside: Sequence[str] = ()
    ) -> None:
        self.prop, self.roster = prop, roster or Roster(None)
        self.inside = tuple(inside)  # the names of the selection's own pieces, the selected one first
        self.inside_words = frozenset(word for name in inside for word in telling_words(name))
        self.pieces: dict[str, Piece] = {}  # by the name that each has while the prompt is read
        self.selection = prop  # which stays the same in every view
        self._all = tuple(dict.fromkeys((prop, *others, "")))
        self._words = {name: object_words(name) for name in self._all}
        self.words = frozenset(word for words in self._words.values() for word in (*words, "".join(words)))
        # These are shared with every view that `about` returns.
        self._views = {prop: self}
        self._by_noun = self._index_nouns()
        self._known_fits: dict[tuple[str, ...], dict[str, tuple[int, int]]] = {}
        self._spellings = {
            "".join(parts): number
            for number, parts in reversed(list(enumerate(self._words.values())))
            if len(parts) > 1 and not re.fullmatch(r"(left|right|other)hand", "".join(parts))
        }

    def about(self, prop: str) -> Names:
        """Return the same scene with another object as the prop."""
        if prop not in self._views:
            view = self._views[prop] = copy(self)
            view.prop = prop
            for cached in ("others", "prop_kind"):
                vars(view).pop(cached, None)
        return self._views[prop]

    def with_pieces(self, pieces: Sequence[Piece]) -> Names:
        """Return the same scene with more pieces as its objects. Only its token points to one."""
        scene = copy(self)
        vars(scene).pop("others", None)
        scene._views = {scene.prop: scene}
        for piece in pieces:
            if piece not in scene.pieces.values():
                name = piece.words
                while name in scene._all:
                    name += " "
                scene.pieces, scene._all = scene.pieces | {name: piece}, (*scene._all, name)
                scene._words = scene._words | {name: piece.words.split()}
        return scene

    def piece_name(self, piece: Piece) -> str:
        return next(name for name, other in self.pieces.items() if other == piece)

    def sorts(self, name: str) -> frozenset[str]:
        """Return how an object is worked, as examples/sorts.txt has it."""
        if name in self.pieces:
            return PIECE_SORTS | listed_sorts(name.split())
        if name != self.selection or len(self.inside) < 2 or stated_kind(name) not in _FOLDING:
            return name_sorts(name)
        is_known = bool(noun_of_name(name)[0])  # or else its other piece may as well be a cap
        return name_sorts(name) | name_sorts(self.inside[0]) | ({FIXTURE} if is_known else set())

    @cached_property
    def others(self) -> tuple[str, ...]:
        return tuple(name for name in self._all if name and name != self.prop)

    @cached_property
    def prop_kind(self) -> str | None:
        return None if self.prop in self.pieces else kind_of_name(self.prop)

    def _name_at(self, words: Sequence[str], start: int) -> tuple[int, int] | None:
        """Return the number of the longest name of several words that begins at `start`, and where it ends."""
        spelling, found = "", None
        for end, word in enumerate(words[start : start + MOST_SPELLED_WORDS], start + 1):
            spelling += word.replace(".", "").lstrip("'")
            found = (self._spellings[spelling], end) if spelling in self._spellings else found
        return found

    def name_ends(self, words: Sequence[str]) -> dict[int, int]:
        """Return where each name of several words ends, by where it starts."""
        return {start: found[1] for start in range(len(words)) if (found := self._name_at(words, start))}

    def mark(self, words: list[str]) -> list[str]:
        """Return the words with each name of several words as one word, "@2", so that "Left Cup" is not taken for a
        hand and a noun.
        """
        marked: list[str] = []
        start = 0
        while start < len(words):
            number, end = self._name_at(words, start) or (None, start + 1)
            before = words[start - 1] if start else None
            is_verb = before in (",", "and", "then") and known_verb(words[start]) and words[end - 1].isalpha()
            if number is None or before is None or is_verb:
                number, end = None, start + 1
            marked += [words[start] if number is None else f"@{number}"]
            start = end
        return [word for word in marked if word != APOSTROPHE_S]

    def token(self, name: str) -> str:
        """Return the word that stands for an object, as in the result of `mark`."""
        return f"@{self._all.index(name)}"

    def marked(self, word: str) -> str | None:
        """Return the name that `mark` replaced with this word."""
        return self._all[int(word[1:])] if word.startswith("@") else None

    def spoken(self, words: Sequence[str]) -> str:
        """Return the words as a message quotes them."""
        typed = (directions_of(word)[0].text if is_direction(word) else word for word in words)
        plain = (word.replace("side-and-", "side to ").replace("-and-", " and ") for word in typed)
        return " ".join(self.marked(word) or text_of(word) or self.roster.spoken(spoken_extent(word)) for word in plain)

    def spelled(self, words: Sequence[str]) -> list[str]:
        """Return the words, with each marked name as its own telling words."""
        names = [(word, self.marked(word)) for word in words]
        return [part for word, name in names for part in ((name and telling_words(name)) or [word])]

    def words_of_named(self, words: Sequence[str]) -> set[str]:
        """Return those of the words that belong to the name of the object that they point to."""
        named = self.fits(words)
        own = {word for name in named for word in (*self._words[name], "".join(self._words[name]))}
        numbers = {int(word) for word in own if word.isdecimal()}
        return {
            word
            for word in words
            if word[0] == "@"
            or (named and word in ORDINALS)
            or (word.isdecimal() and int(word) in numbers)
            or any(same_noun(word, part) for part in own)
        }

    def names_other(self, words: Sequence[str]) -> bool:
        """Return whether the words use the name, or the noun, of an object other than the prop."""
        if (name := next(filter(None, map(self.marked, words)), None)) is not None:
            return name != self.prop
        return bool(self._fits(words))

    def is_prop(self, words: Sequence[str]) -> bool:
        """Return whether the words use the prop's name, or its noun."""
        if (name := self.marked(words[-1])) is not None:
            return name == self.prop
        return self.prop in self.fits(words)

    def other(self, words: Sequence[str], category: str | None = None) -> str | None:
        """Return the other object that the words name best.

        Given their category, an object of a like kind will also do.
        """
        if (name := next(filter(None, map(self.marked, words)), None)) is not None:
            return name if name != self.prop else None
        fits = self._fits(words)
        if not fits and category not in (None, "food", "tool"):
            categories = {name: known_noun(" ".join(telling_words(name)[-1:])) for name in self.others}
            fits = {
                name: (category == other, 0)
                for name, other in categories.items()
                if self._like(words, category, name, other)
            }
        if not fits:
            return None
        name = self._closest(words, fits)[0]
        self.check_picked(words, name, sorted(fits))
        return name

    def closest(self, words: Sequence[str], options: Sequence[str]) -> list[str]:
        """Return the copies of the one object that the words fit best.

        Raises HandfulError if they fit several as well.
        """
        stems = {name: tuple(telling_words(name)) for name in options}
        wholes = set(stems.values()) - {()}
        pieces = {name for name, stem in stems.items() if stem[:-1] in wholes}  # "Teapot_Lid" beside "Teapot"
        return self._closest(words, {name: self.fits(words).get(name, (0, -(name in pieces))) for name in options})

    def _closest(self, words: Sequence[str], fits: dict[str, tuple[int, int]]) -> list[str]:
        best_fit = max(fits.values())
        best = sorted(name for name, fit in fits.items() if fit == best_fit)
        if len({tuple(telling_words(name)) for name in best}) > 1:  # copies of one object are told apart by number
            raise HandfulError(f'"{self.spoken(words)}" could be {listed(shortened(best))}; use the full name.')
        return best

    def check_picked(self, words: Sequence[str], name: str, options: Sequence[str]) -> None:
        """Refuse words such as "left" that pick one of the options, if the chosen name does not have them."""
        if word := self._unmatched(words, name, several=len(options) > 1):
            choices = listed(shortened(sorted(options)))
            raise HandfulError(f'Handful cannot tell what "{word}" picks out of {choices}; use a name by itself.')

    def _unmatched(self, words: Sequence[str], name: str, several: bool) -> str | None:
        """Return a word that picks out one object, or one level of it, and that the name does not have."""
        own = {SYNONYMS.get(word, word) for word in self._words[name]}
        numbers = {int(word) for word in own if word.isdecimal()}
        picking = set().union(*CONTRASTS, ORDINALS, PLACINGS) if several else CONTRASTS[0] | {"second", "third"}
        said = (word for word in words[:-1] if word in picking and ORDINALS.get(word) not in numbers)
        return next((word for word in said if SYNONYMS.get(word, word) not in own), None)

    def missing(self, words: Sequence[str]) -> HandfulError:
        shown = shortened([name for name in self._all if name and name not in self.pieces])
        scene = f"which has {listed(shown, 'and')}" if shown else "which has no objects"
        return HandfulError(f'There is no "{self.spoken(words)}" in the scene, {scene}.')

    def _index_nouns(self) -> dict[str, list[str]]:
        """Return the objects' names under each form of each of their words, so that a crowded scene is read once."""
        index: dict[str, list[str]] = {}
        for name in filter(None, self._all):
            own = [SYNONYMS.get(word, word) for word in self._words[name]]
            for form in {form for word in (*own, "".join(telling_words(name) or own)) for form in noun_forms(word)}:
                index.setdefault(form, []).append(name)
        return index

    def containing(self, noun: str) -> list[str]:
        """Return the objects that have a noun anywhere in their names."""
        return [*dict.fromkeys(name for form in noun_forms(noun) for name in self._by_noun.get(form, ()))]

    def _fits(self, words: Sequence[str]) -> dict[str, tuple[int, int]]:
        """Return `fits` without the prop."""
        return {name: fit for name, fit in self.fits(words).items() if name != self.prop}

    def fits(self, words: Sequence[str]) -> dict[str, tuple[int, int]]:
        """Return for each object with the words' noun, how many of the words it has, and minus how many it has to
        spare.
        """
        key = tuple(words)
        if key not in self._known_fits:
            nouns = _nouns(words)
            forms = (*noun_forms(nouns[-1]), *noun_forms("".join(nouns)))
            candidates = dict.fromkeys(name for form in forms for name in self._by_noun.get(form, ()))
            self._known_fits[key] = {name: fit for name in candidates if (fit := self._fit(words, name)) is not None}
        return self._known_fits[key]

    def _like(self, words: Sequence[str], category: str | None, name: str, name_category: str | None) -> bool:
        if category not in ("mug", "cup", "wineglass", "bowl", "fryingpan", "pitcher", "teapot", "box"):
            return False
        return (
            category == name_category or (category == "cup" and alike(category, name_category))
        ) and not self.contradicts(words, name)

    def contradicts(self, words: Sequence[str], name: str) -> bool:
        """Return whether the words rule an object out, as "the red mug" does "Blue Mug"."""
        said, own = ({SYNONYMS.get(word, word) for word in group} for group in (words, self._words[name]))
        numbers = {int(word) for word in words if word.isdecimal()}
        if numbers and not numbers <= {int(word) for word in own if word.isdecimal()}:
            return True
        return any(said & group and own & group and not said & own & group for group in CONTRASTS)

    def _fit(self, words: Sequence[str], name: str) -> tuple[int, int] | None:
        """Return how many of the words a name has, and how few it has to spare. None unless it has their noun."""
        own = [SYNONYMS.get(word, word) for word in self._words[name]]
        telling = telling_words(name) or own
        nouns = _nouns(words)
        if same_noun("".join(nouns), "".join(telling)) and not self.contradicts(words, name):
            own = [*own, *nouns]
        elif not any(same_noun(nouns[-1], word) for word in own) or self.contradicts(words, name):
            return None
        elif len(telling) == 2 and not same_noun(nouns[-1], telling[1]) and _is_own_thing(telling[1]):
            return None  # "Table Lamp" is no table, though "Table_Oak" is
        numbers = {int(word) for word in own if word.isdecimal()}
        shared = sum(any(same_noun(SYNONYMS.get(word, word), part) for part in own) for word in words)
        shared += sum(ORDINALS.get(word) in numbers for word in words)
        return shared, -sum(not any(same_noun(word, part) for word in words) for part in telling)
