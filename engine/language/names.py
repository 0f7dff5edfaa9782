"""Which of the scene's objects a few words point to."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

from ..errors import HandfulError
from .examples import known_noun, known_verb
from .nouns import MATERIALS, kind_of_name, telling_words
from .plan import KINDS
from .words import DETERMINERS, PREPOSITIONS, listed, name_words, noun_forms, same_noun, word_set

MOST_LISTED = 8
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
SYNONYMS = {"upper": "top", "lower": "bottom", "large": "big", "little": "small"}
ORDINALS = {"first": 1, "second": 2, "third": 3, "one": 1, "two": 2, "three": 3}
PLACINGS = word_set("other next last near nearest closest far farthest furthest empty full")
FAMILIES = (word_set("mug cup wineglass"), word_set("teapot pitcher"), word_set("bottle jar"))


def alike(first: str | None, second: str | None) -> bool:
    """Whether people would call one kind by the other's name."""
    return first is not None and (first == second or any({first, second} <= family for family in FAMILIES))


def _is_own_thing(word: str) -> bool:
    is_thing = known_noun(word) in (KINDS - {"food"}) | {"thing"} or word in ("cap", "lid", "cork", "stopper")
    return is_thing and word not in MATERIALS


def _nouns(words: Sequence[str]) -> list[str]:
    return [word for word in words if word.isalpha() and len(word) > 1 and word not in ORDINALS] or [*words]


class Names:
    def __init__(self, prop: str, others: Sequence[str]) -> None:
        self.prop = prop
        self.others = tuple(name for name in dict.fromkeys(others) if name != prop)
        self._words = {name: name_words(name) for name in (prop, *self.others)}
        self.words = frozenset(word for words in self._words.values() for word in (*words, "".join(words)))
        self._known_fits: dict[tuple[str, ...], dict[str, tuple[int, int]]] = {}

    @cached_property
    def prop_kind(self) -> str | None:
        return kind_of_name(self.prop)

    def mark(self, words: list[str]) -> list[str]:
        """Each name of several words as one word, "@2", so that "Left Cup" is not taken for a hand and a noun."""
        spellings = {
            "".join(parts): number
            for number, parts in reversed(list(enumerate(self._words.values())))
            if len(parts) > 1 and not re.fullmatch(r"(left|right|other)hand", "".join(parts))
        }
        marked: list[str] = []
        start = 0
        while start < len(words):
            ends = range(min(start + 12, len(words)), start, -1)
            end = next((end for end in ends if "".join(words[start:end]).replace(".", "") in spellings), None)
            follows = start > 0 and (words[start - 1] in DETERMINERS | PREPOSITIONS or not known_verb(words[start]))
            if end is not None and (follows or (start > 0 and words[start - 1] not in (",", "and", "then"))):
                marked.append(f"@{spellings[''.join(words[start:end]).replace('.', '')]}")
                start = end
            else:
                marked.append(words[start])
                start += 1
        return marked

    def marked(self, word: str) -> str | None:
        """The name that `mark` replaced with this word."""
        return list(self._words)[int(word[1:])] if word.startswith("@") else None

    def spoken(self, words: Sequence[str]) -> str:
        return " ".join(
            self.marked(word) or word.replace("side-and-", "side to ").replace("-and-", " and ").replace("_", " ")
            for word in words
        )

    def spelled(self, words: Sequence[str]) -> list[str]:
        """The words, with each marked name as its own telling words."""
        names = [(word, self.marked(word)) for word in words]
        return [part for word, name in names for part in ((name and telling_words(name)) or [word])]

    def words_of_named(self, words: Sequence[str]) -> set[str]:
        """Those of the words that belong to the name of the object that they point to."""
        named = [*self._fits(words), *[self.prop] * (self._fit(words, self.prop) is not None)]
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
        """Whether the words use the name, or the noun, of an object other than the prop."""
        if (name := next(filter(None, map(self.marked, words)), None)) is not None:
            return name != self.prop
        return bool(self._fits(words))

    def contradicts_prop(self, words: Sequence[str]) -> bool:
        """Whether the words rule the prop out, as "the red mug" does "Blue Mug"."""
        return self._clash([word for word in words if not word.isdecimal()], self.prop)

    def is_prop(self, words: Sequence[str]) -> bool:
        """Whether the words use the prop's name, or its noun."""
        if (name := self.marked(words[-1])) is not None:
            return name == self.prop
        return self._fit(words, self.prop) is not None

    def other(self, words: Sequence[str], category: str | None = None) -> str | None:
        """The other object that the words name best. Given their category, an object of a like kind will also do."""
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
        best_fit = max(fits.values(), default=None)
        best = sorted(name for name, fit in fits.items() if fit == best_fit)
        if len({tuple(telling_words(name)) for name in best}) > 1:  # copies of one object are told apart by number
            raise HandfulError(f'"{self.spoken(words)}" could be {listed(best[:MOST_LISTED])}; use the full name.')
        if best and (word := self._unmatched(words, best[0], several=len(fits) > 1)):
            choices = listed(sorted(fits)[:MOST_LISTED])
            raise HandfulError(f'Handful cannot tell what "{word}" picks out of {choices}; use a name by itself.')
        return best[0] if best else None

    def _unmatched(self, words: Sequence[str], name: str, several: bool) -> str | None:
        """A word that picks out one object, or one level of it, and that the name does not have."""
        own = {SYNONYMS.get(word, word) for word in self._words[name]}
        numbers = {int(word) for word in own if word.isdecimal()}
        picking = set().union(*CONTRASTS, ORDINALS, PLACINGS) if several else CONTRASTS[0] | {"second", "third"}
        said = (word for word in words[:-1] if word in picking and ORDINALS.get(word) not in numbers)
        return next((word for word in said if SYNONYMS.get(word, word) not in own), None)

    def missing(self, words: Sequence[str]) -> HandfulError:
        shown = [*self.others[:MOST_LISTED]]
        shown += [f"{len(self.others) - MOST_LISTED} more"] * (len(self.others) > MOST_LISTED)
        scene = f"which has {listed(shown, 'and')}" if shown else "which has no other objects"
        return HandfulError(f'There is no "{self.spoken(words)}" in the scene, {scene}.')

    @cached_property
    def _by_noun(self) -> dict[str, list[str]]:
        """The other objects' names, under each form of each of their words, so that a crowded scene is read once."""
        index: dict[str, list[str]] = {}
        for name in self.others:
            own = [SYNONYMS.get(word, word) for word in self._words[name]]
            for form in {form for word in (*own, "".join(telling_words(name) or own)) for form in noun_forms(word)}:
                index.setdefault(form, []).append(name)
        return index

    def _fits(self, words: Sequence[str]) -> dict[str, tuple[int, int]]:
        """The fit of each other object that has the words' noun."""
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
        ) and not self._clash(words, name)

    def _clash(self, words: Sequence[str], name: str) -> bool:
        said, own = ({SYNONYMS.get(word, word) for word in group} for group in (words, self._words[name]))
        numbers = {int(word) for word in words if word.isdecimal()}
        if numbers and not numbers <= {int(word) for word in own if word.isdecimal()}:
            return True
        return any(said & group and own & group and not said & own & group for group in CONTRASTS)

    def _fit(self, words: Sequence[str], name: str) -> tuple[int, int] | None:
        """How many of the words a name has, and how few it has to spare. None unless it has their noun."""
        own = [SYNONYMS.get(word, word) for word in self._words[name]]
        telling = telling_words(name) or own
        nouns = _nouns(words)
        if same_noun("".join(nouns), "".join(telling)) and not self._clash(words, name):
            own = [*own, *nouns]
        elif not any(same_noun(nouns[-1], word) for word in own) or self._clash(words, name):
            return None
        elif len(telling) == 2 and not same_noun(nouns[-1], telling[1]) and _is_own_thing(telling[1]):
            return None  # "Table Lamp" is no table, though "Table_Oak" is
        numbers = {int(word) for word in own if word.isdecimal()}
        shared = sum(any(same_noun(SYNONYMS.get(word, word), part) for part in own) for word in words)
        shared += sum(ORDINALS.get(word) in numbers for word in words)
        return shared, -sum(not any(same_noun(word, part) for word in words) for part in telling)
