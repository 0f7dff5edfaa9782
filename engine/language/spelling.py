"""Mending small typos. A word that is in the dictionary is never changed, so "shave" does not become "shake"."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache
from string import ascii_lowercase

from .encoder import ASSETS
from .examples import TOPICS, examples, known_noun, known_verb
from .modifiers import MODIFIER_WORDS
from .words import FUNCTION_WORDS, verb_forms, word_set

# Slips that are words themselves, or too short to mend by their letters, but can mean only one thing in a prompt.
SLIPS = {"poor": "pour", "teh": "the", "th": "the", "hte": "the", "nad": "and", "adn": "and", "ti": "it", "u": "you"}
SLIPS |= {"form": "from", "than": "then", "yo": "to", "op": "up", "ot": "it", "wit": "with", "n": "and"}
COURTESIES = word_set("please pls plz thanks could would should want again finally afterwards first next selected")


@cache
def _dictionary() -> str:
    """One word to a line, commonest first. Searching the text is quicker than building a set of it."""
    return "\n" + (ASSETS / "dictionary.txt").read_text(encoding="ascii")


def in_dictionary(word: str) -> bool:
    return f"\n{word}\n" in _dictionary()


@cache
def _lexicon() -> dict[str, int]:
    """The words that prompts are made of, each with how likely it is."""
    weights: dict[str, int] = {}
    for topic in TOPICS:
        for phrase, label in examples(topic).items():
            for word in phrase.split():
                weights[word] = weights.get(word, 0) + (1 if label in ("unable", "thing", "none", "idea") else 3)
    for word in FUNCTION_WORDS | MODIFIER_WORDS | COURTESIES:
        weights[word] = weights.get(word, 0) + 12
    return weights


def _edits(word: str) -> list[set[str]]:
    """What a word may have been, by slips from the likeliest: two letters swapped, one lost or added, one wrong."""
    cuts = [(word[:index], word[index:]) for index in range(len(word) + 1)]
    swapped = {start + end[1] + end[0] + end[2:] for start, end in cuts if len(end) > 1}
    doubled = {start + end[1:] for start, end in cuts if end and start[-1:] == end[0]}
    lost = {start + letter + end for start, end in cuts for letter in ascii_lowercase}
    added = {start + end[1:] for start, end in cuts}
    wrong = {start + letter + end[1:] for start, end in cuts for letter in ascii_lowercase}
    return [swapped | doubled, lost, added | wrong]


def _is_known(word: str, names: Collection[str]) -> bool:
    return word in names or any(form in _lexicon() for form in verb_forms(word) if form == word or word[-1] == "s")


def _mended(word: str, names: Collection[str], opens_clause: bool) -> list[str]:
    if not (word.isascii() and word.isalpha()) or not 2 < len(word) < 24:
        return [word]
    if _is_known(word, names) or in_dictionary(word):
        return [word]
    lexicon = _lexicon()

    def likelihood(candidate: str) -> tuple[bool, bool, int, str]:
        fits = opens_clause == (known_verb(candidate) is not None and candidate not in MODIFIER_WORDS)
        return candidate in names, fits, lexicon.get(candidate, 0), candidate

    halves = [[word[:cut], word[cut:]] for cut in range(2, len(word) - 1)]
    halves = [pair for pair in halves if all(half in lexicon or half in names for half in pair)]
    for pair in halves:  # "pickup", "lefthand" and "coffeemug" have lost a space and not a letter
        if (pair[1] in ("up", "down", "it", "hand", "hands", "handed")) or all(map(known_noun, pair)):
            return pair
    for edits in _edits(word):
        candidates = [edit for edit in edits if edit in lexicon or edit in names]
        candidates = candidates or [edit for edit in edits if len(edit) > 5 and _is_inflected(edit)]
        if candidates:
            return [max(candidates, key=likelihood)]
    if halves:
        return halves[0]
    if len(word) > 6:
        near = set().union(*_edits(word)[::2], word)
        candidates = [other for other in [*lexicon, *names] if _within_reach(word, other, near)]
        return [max(candidates, key=likelihood, default=word)]
    return [word]


def _is_inflected(word: str) -> bool:
    return word.endswith(("s", "ing")) and bool(known_verb(word) or known_noun(word)) and in_dictionary(word)


def _within_reach(word: str, other: str, near: set[str]) -> bool:
    """Whether two slips, one of them a lost letter, turn a long word into this one."""
    if other[:2] != word[:2] or len(other) < 8:
        return False
    return any(other[:index] + other[index + 1 :] in near for index in range(len(other)))


def mend_spelling(words: list[str], names: Collection[str] = ()) -> list[str]:
    """The words with their typos mended. `names` are the words of the scene's objects, which are right as they are."""
    mended: list[str] = []
    for word in words:
        before = mended[-1] if mended else ","
        if word in SLIPS and word not in names and before not in ("the", "a", "rather", "more", "faster", "slower"):
            mended.append(SLIPS[word])
        else:
            mended += _mended(word, names, opens_clause=before in (",", "and", "then"))
    return mended
