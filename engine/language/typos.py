"""Mending small typos. A real word is not taken for a typo of another, so "shave" does not become "shake"."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from functools import cache
from string import ascii_lowercase

from .examples import TOPICS, examples, known_noun, known_verb, verb_senses
from .lexicon import rarity
from .modifiers import MODIFIER_WORDS
from .words import DETERMINERS, FUNCTION_WORDS, noun_forms, word_set

RARE = 0.15  # about the 13,000th commonest word
GRAMMAR_WEIGHT = 12  # as much as four examples
# Slips that are words themselves, or too short to mend by their letters, but can mean only one thing in a prompt.
SLIPS = {"poor": "pour", "teh": "the", "th": "the", "hte": "the", "nad": "and", "adn": "and", "ti": "it", "u": "you"}
SLIPS |= {"form": "from", "than": "then", "yo": "to", "op": "up", "ot": "it", "wit": "with", "n": "and"}
SLIPS |= {"peal": "peel", "thru": "through", "downs": "down", "pu": "up", "ip": "up", "fo": "of", "ont": "on"}
_BEFORE_NO_SLIP = word_set("the a rather more less faster slower higher lower closer further longer later earlier")
_OPENERS = (",", "and", "then")
_OF_DIRECTIONS = word_set(
    "frame contact pause hesitate hesitates hesitation hesitantly looking pinky pinkie fingertips forefinger tripod "
    "icepick reverse height overhead looping loopable absentmindedly distractedly"
)
_COURTESIES = word_set("please pls plz thanks could would should want again finally afterwards first next just")


@cache
def _vocabulary() -> Counter[str]:
    """Return the words that prompts are made of, each with how likely it is."""
    weights: Counter[str] = Counter()
    for topic in TOPICS:
        for phrase, label in examples(topic).items():
            for word in phrase.split():
                weights[word] += 1 if label in ("unable", "chatter", "thing", "none", "idea") else 3
    weights.update({word: 3 for words, label in examples("moods").items() for word in words.split() if label != "none"})
    weights.update(dict.fromkeys(_OF_DIRECTIONS, 3))
    weights.update(word[:-2] for word in examples("manners") if word.endswith(("ously", "kly", "ftly", "dly", "fully")))
    weights.update(dict.fromkeys(FUNCTION_WORDS | MODIFIER_WORDS | _COURTESIES, GRAMMAR_WEIGHT))
    return weights


def _slips(word: str) -> list[set[str]]:
    """Return what a word may have been, the likeliest first: with letters swapped or doubled, one lost, one added or
    wrong.
    """
    cuts = [(word[:index], word[index:]) for index in range(len(word) + 1)]
    swapped = {start + end[1] + end[0] + end[2:] for start, end in cuts if len(end) > 1}
    doubled = {start + end[1:] for start, end in cuts if end and start[-1:] == end[0]}
    lost = {start + letter + end for start, end in cuts for letter in ascii_lowercase}
    added = {start + end[1:] for start, end in cuts}
    wrong = {start + letter + end[1:] for start, end in cuts for letter in ascii_lowercase}
    return [swapped | doubled, lost, added | wrong]


def _is_inflected(word: str) -> bool:
    is_form = len(word) > 3 and word.endswith(("s", "ing")) and (known_verb(word) or known_noun(word))
    return bool(is_form) and rarity(word) is not None


def _meant_instead(word: str, is_rare: bool, is_verb: bool) -> str:
    """Return what a rare word was meant to be, where it makes no sense: "by the handel", "shak it"."""
    if not is_rare:
        return word
    vocabulary, (swapped, lost, _) = _vocabulary(), _slips(word)
    meant = [other for other in swapped if vocabulary[other] >= GRAMMAR_WEIGHT / 2]
    if not known_verb(word):
        likely = [other for other in lost if other[0] == word[0] and vocabulary[other] >= GRAMMAR_WEIGHT]
        if is_verb:
            meant += [other for other in likely if known_verb(other) == other]
        elif len(word) == 3:
            meant += likely
    return max(sorted(meant), key=vocabulary.__getitem__, default=word)


def _two_slips_away(word: str, others: Collection[str]) -> list[str]:
    """Return the long words that become this one by a lost letter and one more slip."""
    near = set().union(*_slips(word)[::2])
    others = [other for other in others if other[:2] == word[:2] and len(other) > 7]
    return [other for other in others if any(other[:cut] + other[cut + 1 :] in near for cut in range(len(other)))]


def _fit(word: str, before: str) -> int:
    """Return how well a word follows another, from 0 to 2."""
    is_grammar = word in FUNCTION_WORDS | MODIFIER_WORDS | _COURTESIES or word in examples("manners")
    if before in _OPENERS:
        return int(is_grammar or known_verb(word) is not None)
    if before in DETERMINERS:
        return 2 if word in ("left", "right") else int(known_noun(word) is not None or word not in FUNCTION_WORDS)
    return 2 if is_grammar else 1


def _mended(word: str, names: Collection[str], before: str) -> list[str]:
    vocabulary, is_verb = _vocabulary(), before in _OPENERS
    if not (word.isascii() and word.isalpha() and 2 < len(word) < 24) or word in names or word in vocabulary:
        return [word]
    if word.endswith("s") and word[:-1] in verb_senses():  # "uncaps"
        return [word]
    if (rareness := rarity(word)) is not None:
        return [
            word
            if any(form in vocabulary for form in noun_forms(word))
            else _meant_instead(word, rareness > RARE, is_verb)
        ]

    halves = [[word[:cut], word[cut:]] for cut in range(2, len(word) - 1)]
    halves = [pair for pair in halves if all(half in vocabulary or half in names for half in pair)]
    for first, second in halves:  # "putdown", "lefthand" and "coffeemug" have lost a space and not a letter
        particle = second in ("up", "down", "it") and known_verb(first)
        if particle or second in ("hand", "hands", "handed") or (known_noun(first) and known_noun(second)):
            return [first, second]

    tiers: dict[str, int] = {}
    for tier, others in enumerate(_slips(word)):
        tiers = {
            other: tier for other in others if other in vocabulary or other in names or _is_inflected(other)
        } | tiers
    if not tiers and halves:
        return halves[0]
    if not tiers and len(word) > 6:
        tiers = dict.fromkeys(_two_slips_away(word, [*vocabulary, *names]), 0)

    def likelihood(other: str) -> tuple[bool, bool, int, int, str]:
        weight = vocabulary[other] * (3 - tiers[other])
        return (
            other in names and not is_verb,
            tiers[other] < 2 and _fit(other, before) > 0,
            _fit(other, before),
            weight,
            other,
        )

    return [max(tiers, key=likelihood, default=word)]


def mend_spelling(words: list[str], names: Collection[str] = ()) -> list[str]:
    """Return the words with their typos mended.

    `names` are the words of the scene's objects, which are right as they are.
    """
    mended: list[str] = []
    for word in words:
        before = mended[-1] if mended else ","
        if word in SLIPS and word not in names and before not in _BEFORE_NO_SLIP:
            mended.append(SLIPS[word])
        else:
            mended += _mended(word, names, before)
    return mended
