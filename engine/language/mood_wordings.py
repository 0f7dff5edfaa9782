"""The wordings that say in what state a performer acts: "a bit nervously", "70% tired", "without looking"."""

from __future__ import annotations

from functools import cache
from typing import get_args

from ..errors import HandfulError
from .amounts import NUMERAL, value_of
from .directions import MOST_AMOUNT
from .examples import examples, is_gesture
from .plan import Manner
from .wording import DEGREE, OWNER, PLAIN, Changes, Context, Said, Wording, sets, strength
from .words import DETERMINERS, listed

MANNERS: tuple[Manner, ...] = get_args(Manner)
_NOUNS = ("care", "caution", "anger", "rage", "fury", "frustration", "annoyance", "irritation", "anxiety", "fatigue")
_NOUNS += ("tiredness", "weariness", "exhaustion", "nervousness", "nonchalance", "drunkenness", "drunkard")
_SEEMING = r"(?:(?:as if|as though|like|because|since) (?:(?:he|she|they|you|i) )?(?:(?:is|are|was|were|s|am) )?|looking |feeling |being |be |act )?"
_AT_IT = r"(?: at (?:it|them|what (?:he|she|they|you) (?:is |are )?do(?:es|ing)?|(?:your|his|her) hands?))?"


@cache
def mood_pattern(with_nouns: bool = False) -> str:
    """Return a pattern for any adjective or adverb of a mood, the longest first."""
    moods = (words for words in examples("moods") if with_nouns or words not in _NOUNS)
    return "|".join(sorted(moods, key=lambda words: (-len(words), words)))


def mood_keys() -> str:
    return " ".join(max(words.split(), key=len) for words in examples("moods"))


def amount_pattern() -> str:
    return rf"(?:(?P<percent>{NUMERAL}) percent |{DEGREE})(?P<mood>{mood_pattern()})"


def manner_of(word: str) -> tuple[str, float]:
    """Return the manner that a word of moods.txt stands for, and its amount. Raises HandfulError for another mood."""
    manner, _, amount = examples("moods")[word].partition(" ")
    if manner not in MANNERS:
        raise HandfulError(f'Handful cannot act "{word}"; its manners are {listed(list(MANNERS), "and")}.')
    return manner, float(amount)


def mood(said: Said) -> Changes:
    manner, amount = manner_of(said["mood"])
    if said.get("percent"):
        return [("manner", (manner, value_of(said["percent"]) / 100))]
    return [("manner", (manner, min(max(amount + strength(said) - PLAIN, amount / 2), MOST_AMOUNT)))]


def _says_how(context: Context) -> bool:
    """Return whether a mood's word describes no thing, as it does in "the tired old mug" and "a nicely made box"."""
    if {"not", "less", "never", "too", "no"} & {*context.before[-1:]}:
        return False
    if not (context.before and context.before[-1] in DETERMINERS - {"this", "that", "some", "both", "all", "each"}):
        return True
    return any(is_gesture(word, context.before[:-1]) for word in context.after[:2])  # "a nervous sip"


@cache
def mood_wordings() -> tuple[Wording, ...]:
    keys = mood_keys()
    nouns = "|".join(_NOUNS)
    return (
        Wording("hand hands", r"with (?:an? )?(?:shaky|shaking|trembling) hands?", sets("manner", ("nervous", PLAIN))),
        Wording(keys, rf"(?:in|with) an? {amount_pattern()} (?:way|manner|fashion|mood|attitude)", mood),
        Wording(
            keys,
            rf"like (?:an? |someone |somebody )(?:who is )?{amount_pattern()}(?: (?:person|man|woman|guy))?",
            mood,
            lambda context: context.ends_phrase,
        ),
        Wording(
            " ".join(_NOUNS),
            rf"(?:with|in|out of|like)(?: an?)? (?:{DEGREE}|the (?P<most>utmost) )(?P<mood>{nouns})",
            lambda said: mood(said | {"utmost": said["most"]}),
        ),
        Wording(keys, rf"{_SEEMING}(?:more )?{amount_pattern()}", mood, _says_how),
        Wording(
            "looking look glance glancing watching",
            rf"(?:without|(?:while |but )?not|(?:but |and )?(?:do )?not) (?:even )?(?:look(?:ing)?|a glance|glancing|watching)(?: down)?{_AT_IT}",
            sets("looks", False),
            lambda context: context.following not in ("at", "into", "inside", "through"),
        ),
        Wording(
            "looking eyes absent absently absentmindedly distracted distractedly blindly attention",
            rf"(?:while )?looking (?:away|elsewhere|somewhere else|the other way)|(?:with )?{OWNER}eyes elsewhere|"
            r"absent ?minded(?:ly)?|absently|(?:while )?distracted(?:ly)?|blindly|without paying (?:any )?attention",
            sets("looks", False),
        ),
    )
