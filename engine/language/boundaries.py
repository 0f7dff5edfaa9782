"""Where one clause ends and the next begins, with or without punctuation."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import HandfulError
from .examples import examples, known_noun, known_verb, openings, set_phrase, verb_senses
from .modifiers import MODIFIER_WORDS, take_modifiers
from .plan import KINDS
from .verbs import Words, leads_in, verb_first
from .words import CONNECTIVES, DETERMINERS, FUNCTION_WORDS, MARK, NOT_VERBS, PARTICLES, PREPOSITIONS, STATES

MOST_CLAUSE_WORDS = 50  # since the time to read a clause grows faster than its length
_PRONOUNS = ("it", "them")
_ORDERING = ("before", "after", "while")
OBJECT_OPENERS = DETERMINERS | {*_PRONOUNS}


@dataclass
class Fragment:
    conjunction: str  # the connective before it
    words: Words = ()
    is_fronted: bool = False  # it comes before the clause that it depends on: "while holding the cup, pour"
    is_gapped: bool = False  # it borrows the verb before it: "put the mug on the tray and the apple in the bowl"


def core(words: Words) -> Words:
    """Return the words without their modifiers, from the verb on."""
    try:
        return verb_first(take_modifiers(words)[1])
    except HandfulError:  # the modifiers of two clauses that are yet to be parted
        return words


def _could_be_verb(previous: str, word: str, following: str) -> bool:
    stands_alone = previous in ("that", "this") or (previous in ("all", "some", "another") and following in _PRONOUNS)
    if (previous in DETERMINERS | {"to", "of"} and not stands_alone) or word[0] in ("@", MARK):
        return False
    if word == "hand":
        return previous not in MODIFIER_WORDS and following in ("it", "them", "the", "over")
    if word in NOT_VERBS | MODIFIER_WORDS or word in examples("manners"):
        return False
    if following in _PRONOUNS:
        return known_verb(word) is not None or (known_noun(word) is None and previous in ("it", "up", "down"))
    return known_verb(word) == word


def _starts_clause(before: Words, word: str, following: str) -> bool:
    """Return whether a word is the verb of a new clause, though nothing joins it to the last: "lift it shake it"."""
    if not before or not _could_be_verb(before[-1], word, following):
        return False
    previous, clause = before[-1], core(before)
    if not clause or not (known_verb(clause[0]) or clause[1:2] == ("it",)) or all(map(leads_in, clause)):
        return False
    verb = known_verb(clause[0]) or clause[0]
    if (verb, *clause[1:], word) in openings() or (verb == "let" and (verb, "it", word) in openings()):
        return False
    if clause == (previous,) and word in STATES and word in verb_senses().get(verb, ()):  # "pry open the tin"
        return False
    if (
        clause == (previous,) and following not in OBJECT_OPENERS
    ):  # "lift inspect", but not "lift drill" or "phone pass"
        return not (known_noun(word) or known_noun(previous) in KINDS or set_phrase(verb, word))
    if following in _PRONOUNS:
        return True
    object_is_named = known_noun(previous) is not None and "a" not in clause[-2:]
    if (set_phrase(verb, word) and not object_is_named) or known_noun(f"{previous} {word}"):
        return False
    is_noun = known_noun(word) not in (None, "gesture", "idea") and word != "drink"
    after_preposition = previous in PREPOSITIONS and previous != "on" and clause[-2:-1] != ("it",)
    if following in DETERMINERS:
        return not (verb == "give" and following == "a") and not (is_noun and after_preposition)
    if word in STATES or after_preposition or (is_noun and previous in PREPOSITIONS):
        return False
    if previous in FUNCTION_WORDS or previous != clause[-1]:  # the last word ended its phrase
        if known_noun(word) == "gesture" and clause[-1] in DETERMINERS:
            return False  # "a quick shake"
        return not is_noun or not {"it", "them", "the"}.isdisjoint(clause)
    if known_noun(word) == "gesture" and "a" in clause[-3:] and known_noun(previous) not in KINDS:
        return False  # "a good shake"
    return not is_noun and (known_noun(previous) is not None or previous[0] == "@" or following in PARTICLES)


def _brings_in_verb(before: Words, word: str, after: Words) -> bool:
    """Return whether "to" or "by" is followed by a clause, as in "use it to chop" and "open it by twisting the cap"."""
    after = after[1:] if after and (after[0] in examples("manners") or after[0][0] == MARK) else after
    if word not in ("to", "by", "for") or not after or not before or all(map(leads_in, before)):
        return False
    verb = known_verb(after[0])
    if word != "to":
        return after[0].endswith("ing") and verb not in (None, after[0]) and not known_noun(after[0])
    if known_noun(before[-1]) == "person" or after[0] in NOT_VERBS:
        return False
    if len(after) > 1 and (after[1] in _PRONOUNS or (verb and after[1] in DETERMINERS)):
        return True
    is_noun = known_noun(after[0]) not in (None, "gesture") and after[0] != "drink"
    return verb == after[0] and (not is_noun or "use" in map(known_verb, before))


def fragments(words: list[str]) -> list[Fragment]:
    """Runs of words with at most one verb each."""
    found = [Fragment("")]
    for index, word in enumerate(words):
        current, after = found[-1], tuple(words[index + 1 : index + 4])
        following = after[0] if after else ""
        previous = current.words[-1] if current.words else ""
        is_range = word == "or" and (following in MODIFIER_WORDS or following.isdecimal() or following == "so")
        is_noun = word == "while" and previous in ("a", "little", "short", "long", "good")
        if word in CONNECTIVES and not (is_range or is_noun or (word == "so" and previous in ("or", "ever"))):
            is_first = word in _ORDERING and not any(core(each.words) for each in found)  # but for an adverb
            if current.words:
                found.append(Fragment(word, is_fronted=is_first))
            elif word != "," and current.conjunction not in _ORDERING:
                opens = is_first or current.conjunction in ("then", "and")
                current.is_fronted = opens and word in _ORDERING
                current.conjunction = word
        elif _brings_in_verb(current.words, word, after):
            found.append(Fragment("to"))
        elif _starts_clause(current.words, word, following):
            found.append(Fragment("", (word,)))
        else:
            current.words += (word,)
            if len(current.words) > MOST_CLAUSE_WORDS:
                raise HandfulError(f'A step has at most {MOST_CLAUSE_WORDS} words; put "then" between two steps.')
    return [fragment for fragment in found if fragment.words]
