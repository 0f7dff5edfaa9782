"""Moving pieces that a prompt names though no object is called so: "the left door" of a cabinet.

Each becomes an object of its own while the prompt is read, so that "it" can stand for it. A step then gets the whole as
its prop, and the piece's words, by which the engine finds it among the joints.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from ..errors import HandfulError
from .examples import groups, known_noun, known_verb
from .holds import grips
from .lookup import named_objects, possible_objects
from .modifiers import MODIFIER_WORDS
from .names import Names, Piece
from .nouns import CAPS, noun_category, noun_of_name, stated_kind, telling_words, trait_of
from .phrases import Phrase, category_of
from .plan import JOINTED, TOUCHES, Plan, Step
from .shorthand import KEYS
from .sorts import FIXTURE, FURNITURE, listed_sorts, name_sorts
from .tokens import TokenString
from .words import (
    CONNECTIVES,
    DEFINITE,
    DETERMINERS,
    FUNCTION_WORDS,
    MARK,
    PEOPLE,
    PREPOSITIONS,
    SUBJECT_PRONOUNS,
    noun_forms,
    word_set,
)

MOST_DESCRIBING_WORDS = 4  # before a piece's noun
_IN_PAIRS = word_set("door shutter")  # whose plural is the left one and the right one
_OF_A_GADGET = word_set("button switch shutter")  # which the thumb works while the hand holds the thing
_SETTINGS = "on|off|up|down"
_CONTROLLED = {"valve": "water", "toggle": "lights?", "dial": "volume"}
_OF_FEW_THINGS = word_set("screen visor window hood bonnet trunk")  # which only the things that are known for one have
_GADGETS = word_set("flashlight torch camera drill mouse gamecontroller phone pen toothbrush headphones")
_OWNING = ("of", "on", "in")
_MOVING_TO = word_set("put place set lay leave drop toss throw hang insert stick return move")  # before "on" and "in"
_PICKING = "left|right|top|bottom|upper|lower|middle|first|second|third|red|green|blue"
_OTHER = {"left": "right", "right": "left", "top": "bottom", "bottom": "top", "upper": "lower", "lower": "upper"}


@dataclass(frozen=True)
class _Mention:
    """The words from `start` up to `end`, which name a piece."""

    start: int
    end: int
    noun: str  # in the singular
    described: tuple[str, ...]  # the words before the noun, but for its determiner and its owner
    owners: tuple[str, ...] | None  # the objects that it is said to belong to. None if it is said of nothing


def _phrase(words: tuple[str, ...], names: Names) -> Phrase:
    phrase = Phrase("", "the", words)
    return replace(phrase, category=category_of(phrase, names))


def _wholes(noun: str) -> set[str]:
    return groups("pieces").get(noun, set())


def _is_worked(words: list[str], index: int) -> bool:
    """Return whether a noun ends the object of a verb such as "turn" or "press"."""
    before = _clause_before(words, index)
    verbs = JOINTED | TOUCHES | ({"lift", "raise", "lower"} if listed_sorts([words[index]]) else set())
    return not verbs.isdisjoint(_verbs_before(words, index)) and "the" in before[-MOST_DESCRIBING_WORDS:]


def _is_whole_noun(word: str) -> bool:
    return any(word in wholes for wholes in groups("pieces").values())


def _phrase_start(words: list[str], index: int) -> int | None:
    """Return where the phrase that a noun ends begins, with its determiner. None if the word is a verb here."""
    for start in range(index, max(index - MOST_DESCRIBING_WORDS - 1, 0), -1):
        word, before = words[start - 1], words[start - 2] if start > 1 else ","
        if word in DETERMINERS:
            return start - 1 - (before == "both")
        is_verb = known_verb(word) and (before in CONNECTIVES | SUBJECT_PRONOUNS or before in PEOPLE)
        if is_verb or word in FUNCTION_WORDS:
            return None if word in CONNECTIVES | SUBJECT_PRONOUNS | {"it", "them", "to"} else start
    return None


def _noun_phrase_end(words: list[str], start: int) -> int:
    """Return where the noun that begins at `start` ends."""
    ends = (
        n
        for n in range(start, len(words))
        if words[n] in FUNCTION_WORDS | MODIFIER_WORDS or words[n][-2:] == "ly" or words[n][0] == MARK
    )
    return next((end for end in ends if end > start), len(words))


def _clause_before(words: list[str], index: int) -> list[str]:
    return list(takewhile(lambda word: word not in CONNECTIVES, words[:index][::-1]))[::-1]


def _verbs_before(words: list[str], index: int) -> set[str]:
    return set(filter(None, map(known_verb, _clause_before(words, index))))


def _mention(words: list[str], index: int, names: Names) -> _Mention | None:
    noun = next((form for form in noun_forms(words[index]) if form in groups("pieces")), None)
    if noun is None and words[index] in names.inside_words - names.words and _is_worked(words, index):
        noun = words[index]  # "turn the robot's head"
    following = words[index + 1] if index + 1 < len(words) else ","
    is_head = following in FUNCTION_WORDS | MODIFIER_WORDS or known_noun(following) in (None, "gesture", "idea")
    is_verb = known_verb(words[index]) is not None and following in DEFINITE | {"it", "them"}  # "make him tap it"
    start = _phrase_start(words, index) if noun and is_head and not is_verb else None
    if noun == "key" and (words[index - 1] in KEYS or len(words[index - 1]) == 1) and words[index - 2] == "the":
        return None  # one that is typed
    if noun is None or start is None:
        return None
    if (noun != words[index] and noun not in _IN_PAIRS) or words[start] in ("each", "every"):
        is_worked = not JOINTED.isdisjoint(_verbs_before(words, start)) and words[start - 1] not in PREPOSITIONS
        if is_worked and noun not in _OF_A_GADGET and not names.fits([noun]):
            raise HandfulError(
                f'Handful cannot tell which "{words[index]}" to work; name each, as in "the top {noun}".'
            )
        return None
    if words[start] in ("a", "an") and not _verbs_before(words, start).isdisjoint(("give", "do", "make")):
        return None  # "give it a tap"
    described, end = tuple(word for word in words[start:index] if word not in DETERMINERS), index + 1
    if following in _OWNING and words[end + 1 : end + 2] == ["the"] and words[end + 2 :]:
        last = _noun_phrase_end(words, end + 2)
        owners = possible_objects(_phrase(tuple(words[end + 2 : last]), names), names)
        is_place = not _MOVING_TO.isdisjoint(_verbs_before(words, start)) or bool(names.fits((*described, noun)))
        has_it = any(_usually_has(name, noun) or _may_have(name, noun, names) for name in owners)
        if following == "of" or (has_it and not is_place):
            return _Mention(start, last, noun, described, tuple(owners))
    for place, word in reversed(list(enumerate(described))):
        owners = [name for name in named_objects(_phrase((word,), names), names) if noun not in telling_words(name)]
        if not owners and word in _wholes(noun) and word not in groups("pieces"):
            owners = possible_objects(_phrase((word,), names), names)
            if not owners:
                return _Mention(start, end, noun, described, ())
        if owners and (word[0] == "@" or _is_whole_noun(word) or noun_category([word]) not in ("idea", "detail")):
            return _Mention(start, end, noun, described[:place] + described[place + 1 :], tuple(owners))
    return _Mention(start, end, noun, described, None)


def _usually_has(name: str, noun: str) -> bool:
    is_carried = stated_kind(name) not in (None, "box", "book", "keyboard")
    return not is_carried and not _wholes(noun).isdisjoint(telling_words(name))


def _is_gadget(name: str) -> bool:
    return stated_kind(name) in _GADGETS or trait_of(telling_words(name)) == "device"


def _may_have(name: str, noun: str, names: Names) -> bool:
    """Return whether an object could have a piece, though it is not known for it."""
    if noun in CAPS | _OF_FEW_THINGS or (known_noun(noun) == "thing" and trait_of([noun]) != "fixture"):
        return False  # a lid may as well be a cap, and a key or a tray a thing of its own
    is_nameless = not (noun_of_name(name)[0] or names.about(name).prop_kind)
    return is_nameless or FIXTURE in name_sorts(name) or trait_of(telling_words(name)) == "device"


def _has_pieces(name: str, names: Names) -> bool:
    return FIXTURE in name_sorts(name) or (name == names.prop and len(names.inside) > 1)


def _whole(mention: _Mention, before: list[str], names: Names) -> str | None:
    """Return the object that a piece belongs to. None if the words are better left as they are."""
    noun = mention.noun
    spoken = [name for word in reversed(before) if word not in FUNCTION_WORDS for name in _named_by(word, names)]
    near = [name for name in (*spoken, names.prop) if mention.owners is None or name in mention.owners]
    others = sorted(mention.owners if mention.owners is not None else names.others)
    usual = [name for name in others if _usually_has(name, noun)]
    is_solid = near[:1] == [names.prop] and len(names.inside) == 1 and not noun_of_name(names.prop)[0]
    gadgets = (*(near[:1] or mention.owners or ()), *mention.described)
    if noun in _OF_A_GADGET and (is_solid or any(map(_is_gadget, gadgets))):
        return None
    has_its_own = bool(near) and bool(stated_kind(near[0]) or (noun in CAPS and not noun_of_name(near[0])[0]))
    if noun in CAPS | {"handle"} and has_its_own and not _usually_has(near[0], noun):
        return None  # the cap of a bottle, or the handle of a mug
    is_inside = noun in names.inside_words and stated_kind(names.prop) in (None, "box", "keyboard")
    options = (
        [name for name in near[:1] if _usually_has(name, noun)],
        [name for name in near if name == names.prop and is_inside and noun not in CAPS],
        [name for name in near if _usually_has(name, noun)],
        [name for name in near if _may_have(name, noun, names) and _has_pieces(name, names)],
        usual if len({tuple(telling_words(name)) for name in usual}) == 1 else [],
        [name for name in (*near, *(mention.owners or ())) if _may_have(name, noun, names)],
        [name for name in mention.owners or () if FURNITURE in name_sorts(name) and noun not in CAPS],
    )
    return next((found[0] for found in options if found), None)


def _named_by(word: str, names: Names) -> list[str]:
    is_name = word[0] == "@" or word in names.words
    return named_objects(_phrase((word,), names), names) if is_name else []


def _is_object(mention: _Mention, names: Names) -> bool:
    """Return whether an object's name has the piece's noun, and that of its owner if it is given one."""
    owners = {word for name in mention.owners or () for word in telling_words(name)}
    found = names.fits((*mention.described, mention.noun))
    if not mention.described and any(word.endswith(mention.noun) for word in telling_words(names.prop)[-1:]):
        return True  # the knob of "Doorknob"
    if mention.owners is None and "valve" in listed_sorts([mention.noun]):  # a tap is a faucet
        found = {name: (0, 0) for name in (names.prop, *names.others) if "valve" in names.sorts(name)} | found
    return any(not owners or not owners.isdisjoint(telling_words(name)) for name in found)


def _is_place_to_hold(mention: _Mention, words: list[str]) -> bool:
    before = _clause_before(words, mention.start)
    verbs = _verbs_before(words, mention.start) - {"lift", "raise"}
    is_gripped = mention.noun == "handle" and (
        any(map(grips, verbs)) or "around" in before or ("by", "the") in pairwise(before)
    )
    return is_gripped or before[-1:] in (["by"], ["via"], ["with"], ["using"])


def _like_the_last(match: re.Match[str]) -> str | None:
    """Return "the bottom one" or "the other door" in full, after "the top drawer" or "the left door"."""
    before = match.string[: match.start()]
    earlier = re.findall(rf" ({_PICKING}) ({'|'.join(groups('pieces'))})(?= |$)", before)
    if not earlier or before.endswith((" with", " to", " using", " in")) or match[4] not in (None, earlier[-1][1]):
        return None
    word = match[1] or match[2] or match[3]
    word = _OTHER.get(earlier[-1][0]) if word == "other" else word
    return f"the {word} {earlier[-1][1]}" if word else None


def _name_controls(prompt: TokenString, names: Names) -> None:
    """Put the scene's tap in place of the water that is turned on or off, and its switch in place of the light."""
    for sort, noun in _CONTROLLED.items():
        controls = [name for name in (names.prop, *names.others) if sort in names.sorts(name)]
        if controls and (controls[0] == names.prop or (len(controls) == 1 and not _is_gadget(names.prop))):
            wording = rf"((?:turn|switch|flip|flick|shut)\w*(?: (?:{_SETTINGS}))?) the {noun}"
            wording += rf"(?= (?:$|(?:{_SETTINGS}|,|and|then|with) ))"
            prompt.cut(wording, rf"\1 the {names.token(controls[0])}")


def _name_selected_piece(prompt: TokenString, names: Names) -> None:
    """Put the selected `Fridge_Door` in place of "the fridge" that is opened or closed, if no object is called so."""
    *owners, noun = telling_words(names.prop) or [""]
    for owner in (word for word in owners if word in _wholes(noun) and not names.fits([word])):
        prompt.cut(rf"((?:open|clos|shut)\w*) the {owner}(?! {noun})", rf"\1 the {names.token(names.prop)}")


def mark_pieces(words: list[str], names: Names) -> tuple[list[str], Names]:
    """Return the words with each such piece as one token, and the names with those pieces among them."""
    prompt = TokenString(words)
    nouns = "|".join(groups("pieces"))
    prompt.cut(rf"(left|right) hand (?:side )?({nouns})", r"\1 \2")
    prompt.cut(rf"the ({nouns}) (?:on|at) the (left|right|top|bottom)(?: side)?(?! of )", r"the \2 \1")
    prompt.cut(rf"the (?:({_PICKING}|other) one|(left|right)(?= (?:$|,|and |then ))|(other) ({nouns}))", _like_the_last)
    prompt.cut(rf"one of the ({nouns})s", r"the \1")
    prompt.cut(r"the on (switch|button)", r"the power \1")
    _name_controls(prompt, names)
    _name_selected_piece(prompt, names)
    words, marked, index = prompt.words, list(prompt.words), 0
    while index < len(words):
        mention = _mention(words, index, names)
        is_piece = mention and not (_is_object(mention, names) or _is_place_to_hold(mention, words))
        if mention and is_piece and (whole := _whole(mention, words[: mention.start], names)) is not None:
            sides = [("left",), ("right",)] if words[index] != mention.noun else [()]
            pieces = [Piece(whole, " ".join((*side, *mention.described, mention.noun))) for side in sides]
            names = names.with_pieces(pieces)
            tokens = " and ".join(f"the {names.token(names.piece_name(piece))}" for piece in pieces)
            marked[mention.start : mention.end] = [tokens, *[""] * (mention.end - mention.start - 1)]
            index = mention.end - 1
        index += 1
    return " ".join(marked).split(), names


def with_wholes(plan: Plan, names: Names) -> Plan:
    """Return the plan with each piece as its whole and its words."""

    def resolved(step: Step) -> Step:
        if piece := names.pieces.get(step.prop or ""):
            step = replace(step, prop=None if piece.whole == names.prop else piece.whole, piece=piece.words)
        if piece := names.pieces.get(step.target or ""):
            step = replace(step, target=piece.whole, target_piece=piece.words)
        return step

    steps = tuple(map(resolved, plan.steps))
    kinds = {step.prop: plan.kinds.get(step.prop, names.about(step.prop).prop_kind) for step in steps if step.prop}
    return replace(plan, steps=steps, kinds=kinds)
