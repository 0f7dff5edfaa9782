"""Finding a clause's verb and putting it first."""

from __future__ import annotations

from itertools import takewhile

from .examples import examples, is_gesture, known_noun, known_verb, openings
from .plan import ACTIONS, KINDS
from .words import DETERMINERS, NOT_VERBS, PEOPLE, PREPOSITIONS, word_set

Words = tuple[str, ...]

_SUBJECTS = word_set(
    "can could would will should must shall you i we he she they want wants need needs like to am"
) | set(PEOPLE)
# What may come before the verb and adds nothing: "could you", "I want the character to", "start by".
_LEAD_INS = _SUBJECTS | word_set(
    "it let lets us try tries start starts begin begins by proceed continue keep keeps finish end go pretend be sure "
    "make have get animate show me him her them a an the my your hand hands is are animation clip of ok okay hey hi "
    "hello so where in which time do create generate see motion"
)
_AUXILIARIES = word_set("is are gets get be being should must to")
_PROPS = KINDS | {"thing"}


def leads_in(word: str) -> bool:
    return word in _LEAD_INS or known_noun(word) == "person"


def _opens_an_example(words: Words) -> bool:
    """Return whether a word that often leads in is the verb here: "make a call", "let go", "keep it raised"."""
    opening = (known_verb(words[0]) or words[0], *words[1:3])
    if len(opening) < 3:
        return " ".join(opening) in examples("actions") and opening[1:] != ("it",)
    if opening[1] != "it" and " ".join(opening[:2]) in examples("actions"):
        return opening[1] not in ("hands", "me")
    return opening in openings() and not (opening[1] in DETERMINERS and leads_in(opening[2]))


def _after_lead_in(words: Words) -> Words | None:
    last_verb = None
    for index, word in enumerate(words):
        is_verb = known_verb(word) is not None and not (index and words[index - 1] in DETERMINERS - {"her"})
        if is_verb and (not leads_in(word) or _opens_an_example(words[index:])):
            return words[index:]
        if not leads_in(word):
            break
        last_verb = index if is_verb and known_noun(word) != "person" else last_verb
    return None if last_verb is None else words[last_verb:]


def _after_fronted_phrase(words: Words) -> Words | None:
    """Move what belongs after the verb: "with the knife chop", "the mug is lifted", "teapot: pour"."""
    if not (words[0] in DETERMINERS | PREPOSITIONS or words[0][0] == "@" or known_noun(words[0]) in _PROPS):
        return None
    for index in range(1, len(words[:2] if known_verb(words[0]) else words)):
        verb, fronted, rest = words[index], words[:index], words[index + 1 :]
        is_noun = words[index - 1] in DETERMINERS | PREPOSITIONS or known_noun(verb) in _PROPS
        if not known_verb(verb) or verb in NOT_VERBS or verb in _AUXILIARIES:
            continue
        if known_verb(words[0]) and (known_noun(words[0]) not in KINDS or is_noun or known_noun(verb) == "detail"):
            continue  # "hammer pass" names the prop first, but "hammer nails" and "drill holes" do not
        names_an_action = len(words) == 2 and known_noun(words[0]) in KINDS and verb in ACTIONS  # "lightbulb: screw"
        if (
            is_noun
            and not names_an_action
            and (words[index - 1] in DETERMINERS or rest[:1] not in (("a",), ("the",), ("it",)))
        ):
            continue
        if fronted[0] not in PREPOSITIONS and verb.endswith("s") and known_verb(verb) != verb:
            return None  # "the bottle tips over" does so by itself
        fronted = tuple(word for word in fronted if word not in _AUXILIARIES)
        if fronted and fronted[0] not in PREPOSITIONS and rest[:1] and rest[0] in PREPOSITIONS:
            return (verb, *fronted, *rest)
        return (verb, *rest, *fronted)
    return None


def missing_verb(words: Words) -> Words:
    """Return the verb that a terse note leaves out: "put" for "torch on", and "take" for "a quick gulp of water"."""
    if words[-1:] == ("on",) and (len(words) == 2 or (len(words) == 3 and words[0] in DETERMINERS)):
        return ("put",) * (known_noun(words[-2]) in KINDS or words[-2][0] == "@")
    noun = next((word for word in takewhile(lambda word: word not in PREPOSITIONS, words) if is_gesture(word, ())), "")
    if not noun or words[0] not in ("a", "another"):
        return ()
    verbs = (verb for verb in ("take", "give it", "do") if f"{verb} a {known_verb(noun)}" in examples("actions"))
    return tuple(next(verbs, "").split())


def verb_first(words: Words) -> Words:
    """Return the clause from its verb on. Where no verb is known, from the first word after its subject."""
    if not words:
        return words
    is_tin = words[0] == "can" and len(words) > 1 and words[1] in ACTIONS
    found = words if is_tin else _after_lead_in(words)
    if found is None:
        start = next((index for index, word in enumerate(words) if word not in _SUBJECTS), 0)
        found = words[start if words[0] != "to" else 0 :]
    elif found != words or known_noun(words[0]) not in KINDS:
        return found
    return _after_fronted_phrase(found) or found
