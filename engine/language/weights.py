"""The words of a prompt that say what a prop weighs: "the heavy box", "the 3 kg box", "it weighs 500 g"."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile

from ..errors import HandfulError
from .amounts import NUMERAL, value_of
from .examples import is_gesture, known_noun, known_verb
from .lexicon import is_adjective
from .lookup import possible_objects
from .names import Names
from .phrases import Phrase, category_of
from .plan import Plan, Weight
from .verbs import Words
from .words import CONNECTIVES, DEFINITE, DETERMINERS, FUNCTION_WORDS, word_set

KILOGRAMS_IN = {"kg": 1.0, "kilo": 1.0, "kilogram": 1.0, "kilogramme": 1.0, "g": 1e-3, "gram": 1e-3, "gramme": 1e-3}
KILOGRAMS_IN |= {"lb": 0.4536, "pound": 0.4536, "oz": 0.02835, "ounce": 0.02835, "ton": 1e3, "tonne": 1e3}
WEIGHT_WORDS = frozenset(KILOGRAMS_IN) | word_set("heavy hefty weighty lightweight weigh weighs weighing kilos grams")
_COLOURS = word_set("red green blue yellow orange pink purple brown grey gray beige coloured colored")
_VOLUMES = ("oz", "ounce")  # before a noun they give a vessel's size: "the 12 oz can"

_MASS = (
    r"(?:(?:about|around|roughly|exactly|only|just|a good) )?"
    rf"(?P<number>half an?|an? half|(?:an? )?{NUMERAL}(?: {NUMERAL}){{0,2}}|an?) (?P<unit>{'|'.join(KILOGRAMS_IN)})s?"
)
_WORD = (
    r"(?:(?P<strong>(?:(?:very|really|super|extremely|incredibly|so) )+)|(?:quite|rather|fairly|pretty) )?"
    r"(?P<word>heavy|hefty|weighty|light weight|lightweight|light)"
)
_ENDS = rf"(?= (?:$|(?:{'|'.join(CONNECTIVES)}|with|to|on|onto|in|into|from|off|up|down) ))"
_OPENS = r"(?:(?:, )?(?:as if|as though|like|since|because|as|but|and) |, |(?<=^ ))"
_NOUN = rf"(?:{'|'.join(DEFINITE)}) (?P<noun>(?:(?!(?:which|that|it|and|then|,) )\S+ ){{1,3}}?)"
_IS = r"(?:is|are|was|were|feels?|weigh(?:s|ed)?)"
# Each way to give a weight after its noun. The subject is a noun, a pronoun, or else the noun just before.
_STATEMENTS = (
    rf"(?:, )?(?:which|that) {_IS} {{}}{_ENDS}",
    rf"(?:, )?weighing {{}}{_ENDS}",
    rf"{_OPENS}?(?P<pronoun>its|(?:it|they) {_IS}) {{}}{_ENDS}(?: so)?",
    rf"(?<=something )(?P<pronoun>){{}}{_ENDS}",
    rf"{_OPENS}{_NOUN}{_IS} {{}}{_ENDS}(?: so)?",
)


@dataclass(frozen=True)
class StatedWeight:
    """A weight that a prompt gives, and the words that say whose it is."""

    weight: Weight
    text: str  # as it was typed
    noun: Words  # empty for "it"
    before: Words  # the prompt up to there


def _weight(match: re.Match[str]) -> Weight:
    if word := match.groupdict().get("word"):
        return "light" if word.startswith("light") else "very heavy" if match["strong"] else "heavy"
    number = re.sub(r"^an?\b ?", "", match["number"])
    count = 0.5 if "half" in number else value_of(number) if number else 1.0
    if count <= 0:
        raise HandfulError(f'A prop must weigh more than nothing, so "{match[0].strip(" ,")}" cannot be.')
    return round(count * KILOGRAMS_IN[match["unit"]], 9)


def _last_noun(words: list[str]) -> Words:
    """Return the noun phrase that some words end with, without its determiner, or nothing if they end otherwise."""
    return tuple(takewhile(lambda word: word not in FUNCTION_WORDS, words[::-1]))[::-1]


def _described_noun(match: re.Match[str], before: list[str], after: list[str], names: Names) -> Words:
    """Return the noun that a weight stands before, or nothing if the words mean something else: "the light bulb"."""
    after = after[1:] if after[:1] in ([","], ["and"]) and is_adjective("".join(after[1:2])) else after
    noun = tuple(takewhile(lambda word: word not in FUNCTION_WORDS, after))
    noun = noun[: 1 + max((n for n, word in enumerate(noun) if known_noun(word) or word in names.words), default=0)]
    opener = next((word for word in before[::-1] if word in FUNCTION_WORDS - {",", "and"} or known_verb(word)), "")
    word = match.groupdict().get("word")
    if not noun or is_gesture(noun[-1], before) or match.groupdict().get("unit") in _VOLUMES:
        return ()
    if word and word in names.words_of_named((word, *noun)):  # it picks "Box_Heavy" from the boxes
        return ()
    if word is None:
        return noun if opener in DETERMINERS or match["number"].startswith(("a ", "an ")) else ()
    is_set_phrase = noun[0] == "duty" or (word == "light" and noun[0] in _COLOURS)
    is_compound = is_set_phrase or known_noun(f"{word} {noun[0]}") or known_noun(word + noun[0])
    is_thing = word != "light" or noun[0][0] == "@" or any(known_noun(each) or each in names.words for each in noun)
    return noun if opener in DETERMINERS and is_thing and not is_compound else ()


def take_weights(words: list[str], names: Names) -> tuple[list[StatedWeight], list[str]]:
    """Return the weights that a prompt gives, and its other words."""
    found: list[StatedWeight] = []
    text = " ".join(["", *words, ""])
    for pattern in (statement.replace("{}", amount) for statement in _STATEMENTS for amount in (_MASS, _WORD)):
        while match := re.search(rf" {pattern}(?= )", text):
            before, parts = text[: match.start()].split(), match.groupdict()
            noun = tuple(parts["noun"].split()) if "noun" in parts else () if "pronoun" in parts else _last_noun(before)
            found.append(StatedWeight(_weight(match), names.spoken(match[0].strip(" ,").split()), noun, tuple(before)))
            after = text[match.end() :].split()
            if not before and noun and "it" in after:  # "the box is heavy, lift it"
                after[after.index("it") : after.index("it") + 1] = ["the", *noun]
            is_aside = after[:1] == [","] and match[0].startswith(" ,") and not known_verb("".join(after[1:2]))
            text = " ".join(["", *before, *after[is_aside and after[1:2] != ["then"] :], ""])
    for pattern in (_MASS, _WORD):
        for match in list(re.finditer(rf" {pattern}(?= )", text))[::-1]:
            before, after = text[: match.start()].split(), text[match.end() :].split()
            if noun := _described_noun(match, before, after, names):
                found.append(StatedWeight(_weight(match), match[0].strip(), noun, ()))
                before = before[:-1] if before[-1:] in ([","], ["and"]) else before  # "the big and heavy box"
                article = ["a"] * (match[0].startswith((" a ", " an ")) and not DETERMINERS & set(before[-1:]))
                text = " ".join(["", *before, *article, *after[after.index(noun[0]) :], ""])
    return found, text.split()


def _owner(stated: StatedWeight, plan: Plan, names: Names, read: Callable[[list[str]], Plan]) -> str | None:
    """Return the name of the prop that a weight belongs to, or None for the selected one."""
    handled = list(dict.fromkeys(step.prop for step in plan.steps))
    phrase = Phrase("", "the", stated.noun)
    if not stated.noun or (category := category_of(phrase, names)) == "it":
        with suppress(HandfulError):
            return read(list(stated.before)).steps[-1].prop if stated.before else handled[0]
        return handled[0]
    meant = [
        None if name == names.prop else name for name in possible_objects(replace(phrase, category=category), names)
    ]
    owners = [name for name in handled if name in meant]
    if not owners and (meant or len(handled) > 1 or category in ("gesture", "idea", "body", "person", "liquid")):
        raise HandfulError(
            f'Handful cannot act on "{stated.text}", since no step picks up the {names.spoken(stated.noun)}.'
        )
    return (owners or handled)[0]


def with_weights(plan: Plan, weights: list[StatedWeight], names: Names, read: Callable[[list[str]], Plan]) -> Plan:
    """Return the plan with each weight given to its prop. `read` makes the plan of the first words of the prompt."""
    return with_one_weight_each(plan, [(_owner(stated, plan, names, read), stated.weight) for stated in weights])


def with_one_weight_each(plan: Plan, weights: Iterable[tuple[str | None, Weight]]) -> Plan:
    """Return the plan with its props' weights. Of a word and a mass, as in "the heavy 3 kg box", the mass counts."""
    by_prop: dict[str | None, set[Weight]] = {}
    for prop, weight in weights:
        by_prop.setdefault(prop, set()).add(weight)
    chosen = {prop: {each for each in given if not isinstance(each, str)} or given for prop, given in by_prop.items()}
    if any(len(given) > 1 for given in chosen.values()):
        raise HandfulError("A prop has one weight for the whole clip, so give it once.")
    return replace(plan, weights={prop: given.pop() for prop, given in chosen.items()})
