"""The wordings that say in what state a performer acts: "a bit nervously", "70% tired", "without looking"."""

from __future__ import annotations

from functools import cache
from typing import get_args

from ..errors import HandfulError
from .amounts import NUMERAL, value_of
from .directions import MOST_AMOUNT, Changes
from .examples import examples, is_gesture, known_noun, known_verb
from .plan import Manner
from .wording import DEGREE, OWNER, PLAIN, STRONG, Context, Said, Wording, sets, strength
from .words import DEFINITE, DETERMINERS, SUBJECT_PRONOUNS, listed, word_set

MANNERS: tuple[Manner, ...] = get_args(Manner)
_NOUNS = word_set(  # among the words of moods.txt
    "care caution anger rage fury frustration annoyance irritation anxiety fatigue tiredness weariness exhaustion "
    "nervousness nonchalance drunkenness drunkard"
)
_SEEMING = (
    r"(?:(?:as if|as though|like) (?:(?:he|she|they|you|i) )?(?:(?:is|are|was|were|am) )?"
    r"|looking |feeling |being |be |act )?"
)
_UNLOOKING = (
    r"(?:without|(?:while |but |and )?(?:do )?not) (?:even )?(?:look(?:ing)?|a glance|glancing|watching)(?: down)?"
    r"(?: at (?:it|them|what (?:he|she|they|you) (?:is |are )?do(?:es|ing)?|(?:your|his|her) hands?))?"
)
_ELSEWHERE = r"(?:away|elsewhere|somewhere else|the other way)"
_UNFORCED = word_set("put set place pick grab take lift hold drink pour hand pass")  # verbs that have no strokes


def mood_pattern(with_nouns: bool = False) -> str:
    """Return a pattern for any adjective or adverb of a mood, the longest first."""
    moods = (words for words in examples("moods") if with_nouns or words not in _NOUNS)
    return f"(?P<mood>{'|'.join(sorted(moods, key=lambda words: (-len(words), words)))})"


def mood_keys() -> str:
    return " ".join(max(words.split(), key=len) for words in examples("moods"))


def unknown_mood(word: str) -> HandfulError:
    return HandfulError(f'Handful cannot act on "{word}"; the manners that it has are {listed(list(MANNERS), "and")}.')


def manner_of(word: str) -> tuple[str, float]:
    """Return the manner that a word of moods.txt stands for, and its amount. Raises HandfulError for another mood."""
    manner, _, amount = examples("moods")[word].partition(" ")
    if manner not in MANNERS:
        raise unknown_mood(word)
    return manner, float(amount)


def _mood(said: Said) -> Changes:
    manner, amount = manner_of(said["mood"])
    if said.get("percent"):
        return [("manner", (manner, value_of(said["percent"]) / 100))]
    return [("manner", (manner, min(max(amount + strength(said) - PLAIN, amount / 2), MOST_AMOUNT)))]


def _says_how(context: Context) -> bool:
    """Return whether a mood's word is said of the performer or of the movement, and not of a thing: "the tired mug"."""
    previous, following = context.previous, context.following
    if previous in ("not", "less", "never", "too", "no", "like", "has", "have") or context.words == ["like", "mad"]:
        return False
    if context.before and any(is_gesture(word, context.before[:-1]) for word in context.after[:2]):  # "a nervous sip"
        return True
    is_doing = following in ("aim", "notes") or (following.endswith("ing") and known_verb(following))
    if is_doing and previous not in DEFINITE:  # "take careful aim", "do some careful peeling"
        return True
    is_person = known_noun(following) == "person" or following in SUBJECT_PRONOUNS
    if previous in DETERMINERS - {"this", "that", "some", "both", "all", "each"}:
        return is_person and len(context.clause) == 1  # "a drunk man", but not "to a drunk man"
    opens_clause = not context.clause and (is_person or known_verb(following) is not None)
    is_adverb = context.words[-1].endswith("ly")
    return is_adverb or context.ends_phrase or opens_clause or following in ("not", "now", "today")


def _is_no_stroke(context: Context) -> bool:
    """Return whether "furiously" is a mood, and not the force of strokes as it is in "stir furiously"."""
    return (context.verb or known_verb(context.following)) in _UNFORCED


def _leads_on(context: Context) -> bool:
    return SUBJECT_PRONOUNS.issuperset(context.clause)


@cache
def mood_wordings() -> tuple[Wording, ...]:
    keys, amount = mood_keys(), rf"(?:(?P<percent>{NUMERAL}) percent |{DEGREE}){mood_pattern()}"
    nouns = "|".join(sorted(_NOUNS))
    return (
        Wording("furiously", "furiously", sets("manner", ("angry", STRONG)), _is_no_stroke),
        Wording(
            "shaky shaking trembling",
            r"with (?:a )?(?:shaky|shaking|trembling) hands?",
            sets("manner", ("nervous", PLAIN)),
        ),
        Wording(
            "way manner fashion mood attitude", rf"(?:in|with) an? {amount} (?:way|manner|fashion|mood|attitude)", _mood
        ),
        Wording(
            "like",
            rf"like (?:an? |someone |somebody )(?:who is )?{amount}(?: (?:person|man|woman|guy))?",
            _mood,
            lambda context: context.ends_phrase,
        ),
        Wording(" ".join(_NOUNS), rf"(?:with|in|out of|like)(?: an?| the)? {DEGREE}(?P<mood>{nouns})", _mood),
        Wording(keys, rf"{_SEEMING}(?:more )?{amount}", _mood, _says_how),
        Wording(
            "looking look glance glancing watching",
            _UNLOOKING,
            sets("looks", False),
            lambda context: context.following not in ("at", "into", "inside", "through", "away"),
        ),
        Wording("look looks", rf"looks? {_ELSEWHERE} (?:and|while|as)", sets("looks", False), _leads_on),
        Wording(
            "looking eyes absent absently absentmindedly absentminded distracted distractedly blindly attention",
            rf"(?:while )?looking {_ELSEWHERE}|(?:with )?{OWNER}eyes elsewhere|absent ?minded(?:ly)?|absently"
            r"|(?:while )?distracted(?:ly)?|blindly|without paying (?:any )?attention",
            sets("looks", False),
        ),
    )
