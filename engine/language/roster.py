"""The performers that a prompt can call by name, and the tokens that stand for them among its words."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from ..errors import HandfulError
from .examples import examples, is_third_person, known_noun, known_verb
from .lexicon import rarity
from .modifiers import MODIFIER_WORDS
from .nouns import NAME_NOISE
from .plan import KINDS
from .words import (
    APOSTROPHE_S,
    CONNECTIVES,
    DETERMINERS,
    FUNCTION_WORDS,
    OWNERS,
    PEOPLE,
    PRONOUNS,
    listed,
    name_words,
    shortened,
    word_set,
)

MOST_NAME_WORDS = 8  # of an armature's name, as a prompt spells it
# What riggers add to a name, or use in place of one.
_RIG_WORDS = NAME_NOISE | word_set(
    "rig rigged metarig rigify armature arm skeleton skel root bip biped char chr character mixamo mixamorig ctrl"
)


def _personal_words(name: str) -> list[str]:
    """Return the words of an armature's name that could be a person's: "anna" of "RIG-Anna.001"."""
    return [word for word in name_words(name) if word.isalpha() and word not in _RIG_WORDS]


# Nouns that pick out a performer as "he" and "she" do.
CALLED_BY_SEX = word_set("man boy guy gentleman woman girl lady")


def usual_pronoun(word: str) -> str | None:
    """Return the pronoun that goes with a first name or a noun such as "woman": he, she, or None for either."""
    pronoun = examples("people").get(word, "").partition(" ")[0]
    return pronoun if pronoun in ("he", "she") else None


def is_first_name(word: str) -> bool:
    return examples("people").get(word, "").endswith("name")


def _is_ordinary(word: str) -> bool:
    """Return whether a word has another use in prompts, as the names "Mark" and "A" have."""
    return word in FUNCTION_WORDS or word in MODIFIER_WORDS or bool(known_verb(word)) or known_noun(word) in KINDS


def _stands_as_name(before: str, after: Sequence[str]) -> bool:
    """Return whether an ordinary word is where only a name can be: "Mark drinks", "Mark's mug", "give it to Mark"."""
    following = after[0] if after else ","
    if before in DETERMINERS:
        return False
    if following == APOSTROPHE_S or (before in ("to", "from", "with") and following not in DETERMINERS | PRONOUNS):
        return True
    if before in CONNECTIVES:
        return is_third_person(after) and known_noun(following) != "detail"
    return before in ("hands", "gives", "passes", "offers") and following in DETERMINERS


class Roster:
    """The performers of a stage. `performers` has each one's objects from the nearest to the furthest."""

    def __init__(self, performers: Mapping[str, Sequence[str]] | None) -> None:
        self.nearest = dict(performers or {"": ()})
        self.own = next(iter(self.nearest))
        self.named: list[str] = []  # those who have a token, in the order of PEOPLE
        # A lone performer called "Armature" answers to any name.
        self.has_names = len(self.nearest) > 1 or bool(_personal_words(self.own))
        # The pronoun of each performer, from the name or from how the prompt has used it.
        self.pronouns = {
            name: next(filter(None, map(usual_pronoun, _personal_words(name))), None) for name in self.nearest
        }
        self._spellings = self._spell_names()

    def _spell_names(self) -> dict[str, list[str]]:
        """Return the performers that each spelling may mean.

        A whole name wins over the same letters as part of another.
        """
        whole = {name: name_words(name) for name in self.nearest}
        levels = (
            {name: ["".join(words)] for name, words in whole.items()},
            {name: ["".join(word for word in words if word not in _RIG_WORDS)] for name, words in whole.items()},
            {name: ["".join(_personal_words(name))] for name in whole},
            {name: [word for word in _personal_words(name) if _is_short_name(word)] for name in whole},
        )
        spellings: dict[str, list[str]] = {}
        for level in levels:
            found: dict[str, list[str]] = {}
            for name, texts in level.items():
                for text in {text for text in texts if text and not text.isdecimal()}:
                    found.setdefault(text, []).append(name)
            spellings = found | spellings
        return spellings

    def token(self, name: str) -> str:
        """Return the word of PEOPLE that stands for a performer."""
        if name not in self.named:
            if len(self.named) == len(PEOPLE):
                raise HandfulError(f"A prompt can name at most {len(PEOPLE)} performers.")
            self.named.append(name)
        return PEOPLE[self.named.index(name)]

    def performer(self, word: str) -> str | None:
        """Return the performer that a word of PEOPLE or OWNERS stands for. None for any other word."""
        token = word.removesuffix(APOSTROPHE_S)
        return self.named[PEOPLE.index(token)] if token in PEOPLE else None

    def spoken(self, word: str) -> str:
        """Return a word as a message quotes it, with a name in place of a token."""
        name = self.performer(word)
        return word if name is None else (name or "the performer") + APOSTROPHE_S * (word in OWNERS)

    def unknown(self, word: str) -> HandfulError:
        """Return the error for a person who is not on the stage."""
        present = shortened([name for name in self.nearest if name])
        return HandfulError(f'There is no performer called "{word.title()}"; the scene has {listed(present, "and")}.')

    def _name_at(self, words: Sequence[str], start: int) -> tuple[str, int] | None:
        """Return the performer whose name begins at `start`, and where the name ends."""
        for end in range(min(start + MOST_NAME_WORDS, len(words)), start, -1):
            spelling = "".join(words[start:end])
            if spelling not in self._spellings:
                continue
            before, after = words[start - 1] if start else ",", words[end : end + 2]
            if end == start + 1 and _is_ordinary(spelling) and not _stands_as_name(before, after):
                return None
            if len(names := self._spellings[spelling]) > 1:
                raise HandfulError(f'"{" ".join(words[start:end])}" could be {listed(names)}; use the full name.')
            return names[0], end
        return None

    def with_apostrophes(self, words: Sequence[str]) -> list[str]:
        """Return the words with "Bens glass" as "Ben's glass"."""
        parted: list[str] = []
        for word in words:
            is_owner = word[-1] == "s" and word[:-1] in self._spellings and word not in self._spellings
            parted += [word[:-1], APOSTROPHE_S] if is_owner and not _is_ordinary(word) else [word]
        return parted

    def mark(self, words: Sequence[str], object_ends: Mapping[int, int]) -> list[str]:
        """Return the words with each performer as a word of PEOPLE, or of OWNERS before "'s".

        `object_ends` gives the end of each object's name by its start. Of two names, the longer counts.
        """
        marked: list[str] = []
        index = 0
        while index < len(words):
            name, end = self._name_at(words, index) or (None, index + 1)
            if name is None or object_ends.get(index, 0) > end:
                end = object_ends.get(index, index + 1)
                marked += words[index:end]
            else:
                marked = marked[:-1] if marked[-1:] == ["the"] else marked  # "the waiter"
                owns = list(words[end : end + 1]) == [APOSTROPHE_S]
                marked.append(self.token(name) + APOSTROPHE_S * owns)
                end += owns
            index = end
        return marked

    def refuse_strangers(self, words: Sequence[str], object_words: Collection[str]) -> None:
        """Raise HandfulError for a name that is nobody's, before it can be mended into another word."""
        for index, word in enumerate(words if self.has_names else ()):
            if not word.isalpha() or word in object_words or _is_ordinary(word):
                continue
            before, after = words[index - 1] if index else ",", words[index + 1 : index + 4]
            number = after[0] if after and after[0].isdecimal() else ""
            acts = before in CONNECTIVES and is_third_person(after[bool(number) :])
            owns = list(after[:1]) == [APOSTROPHE_S] and known_noun(word) in (None, "person")
            is_name = is_first_name(word) and before not in DETERMINERS
            if is_name or owns or (acts and (number or rarity(word) is None)):
                raise self.unknown(word + number)


def _is_short_name(word: str) -> bool:
    """Return whether one word of a longer name can stand for it: "Tom" of "Old Tom"."""
    return not _is_ordinary(word) and known_noun(word) in (None, "person") and len(word) > 1
