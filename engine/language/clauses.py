"""A prompt as clauses in the order in which they happen, each with its verb first."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from ..errors import HandfulError
from .examples import examples, known_noun, known_verb, set_phrase, word_pairs
from .modifiers import MODIFIER_WORDS, Modifiers, reword_paces, take_modifiers
from .plan import KINDS
from .words import CONNECTIVES, DETERMINERS, FUNCTION_WORDS, NEGATIONS, PARTICLES, PREPOSITIONS, STATES, word_set

_REST = r"(?: (?!(?:,|and|then|but|before|after)(?: |$))\S+)*"  # up to the next clause
_STAYS = r"(?:without|but not|and not|, not|but do not|do not) (?:moving|move|lifting|lift|raising|raise|picking|pick)"
# Set phrases, reworded so that their "and", "to" or "not" is not taken at face value.
REWORDINGS = tuple(
    (re.compile(rf"(?<!\S)(?:{pattern})(?!\S)"), wording)
    for pattern, wording in (
        (r"(?<!the )(?:please|pls|plz|kindly|thanks|thank you)|for me(?= $)|if you (?:can|would|like)", ""),
        (r"(?:the |your )?(?:left (?:hand )?and (?:the |your )?right|right and left) hands?", "both hands"),
        (r"(?<=pick it )up and down", "up then put it down"),
        (r"(?:from )?side to side|(?:up and down|back and forth|to and fro|left and right)", "back-and-forth"),
        (r"a?round and a?round", "around"),
        (r"over and over|again and again|many times|multiple times|lots of times", "repeatedly"),
        (r"(?:go ahead|try|go) and|(?:nice|good) and|go ahead", ""),
        (r"(?:one|1|a) (second|minute)? ?and a half", r"1.5 \1"),
        (r"(two|three|four|five|[2-9]) and a half", lambda match: f"{_HALVES.get(match[1], match[1])}.5"),
        (r"(?<!the )(?<!a )pickup", "pick up"),
        (r"(?<!other )(?<!your )(?<!the )off hand", "offhand"),
        (r"(?<=your )offhand|(?<=to the )offhand", "other hand"),
        (r"stir (fry|fries|frying)", r"stir\1"),
        (r"pan fry", "panfry"),
        (r"video (games?)", r"video\1"),
        (r"counter ?clockwise|anti clockwise", "anticlockwise"),
        (r"toward", "towards"),
        (r"forwards", "forward"),
        (r"upward", "upwards"),
        (r"mid air", "midair"),
        (r"em", "them"),
        (r"(?<=it the )once over|(?<=a )once over|(?<=quick )once over", "look"),
        (r"on (?:the )?top of|atop|on to|upon", "onto"),
        (r"in to|inside of", "into"),
        (
            r"next to|alongside|close to(?! your| the (?:face|eye))|to the (?:left|right) of|in front of(?= the| @)",
            "beside",
        ),
        (
            r"(?:to )?where (?:it|they|you) (?:was|were|came from|belongs?|started|stood|found it|got it)(?: before)?",
            "back",
        ),
        (r"(?:that|which) (?:is|are) (?:(?:sitting|lying|standing) )?(?=on|in)(\w+)", r"\1"),
        (r"after (?:that|which|this)|afterwards?|followed by|finally|lastly|later|and next|, next|once done", "then"),
        (r"(?:when|once) (?:you are |you )?(?:done|finished)|at the same time", "then"),
        (r"(?:once|when) you(?: have)?", "after"),
        (r"whilst", "while"),
        (r"in order to|so as to|so (?:that )?you can|as (?:if|though)(?: (?:you|to|about|were|are|was))*", "to"),
        (r"(?:like|as) you(?: (?:were|are|would))?(?= \w+ing)", "to"),
        (r"without (?:spilling|dropping)(?: (?:it|any|anything|a drop))?", ""),
        (rf"{_STAYS}(?: it| them)?(?: up)?|(?:but|and) (?:leave|keep) it back(?= $)", "unmoved"),
        (r"(?<=\S )(?:, )?(?:while )?(?:holding|gripping|grasping|grabbing|held)(?: it| them)? (by|with|in|at)", r"\1"),
        (r"(?<=\S )(?:, |while )(?:holding|gripping|grasping) (the|its) (handle|rim|stem|neck|base)", r"by \1 \2"),
        (rf"(?:until|till|so that|so (?:it|the|they|he|she|someone)|because){_REST}", ""),
        (r"to see (?:if|whether|what|how)" + _REST, ""),
    )
)
_HALVES = {"two": 2, "three": 3, "four": 4, "five": 5}
# What may come before the verb and adds nothing: "could you", "I want the character to", "start by".
LEAD_INS = word_set(
    "can could would will should must shall you i we he she they it want wants need needs like to let lets us try "
    "tries start starts begin begins by proceed continue keep keeps finish end go pretend be sure make have get animate "
    "show me him her them a an the my your hand hands is are am animation clip of ok okay hey hi hello so where in which "
    "time do create generate"
)
_SUBJECT = re.compile(
    r"(?:(?:can|could|would|will) you|i (?:want|need|would like|like)(?: you)? to|he|she|they|i|you) "
)
_PASSIVE = word_set("is are gets get be being should must to")
_OBJECTS = DETERMINERS | word_set("it them")


@dataclass(frozen=True)
class Clause:
    words: tuple[str, ...]  # without the modifiers, the verb first
    modifiers: Modifiers
    link: str = ""  # the connective before it


@dataclass
class _Fragment:
    link: str
    words: list[str] = field(default_factory=list)


def _opens_with_verb(words: list[str]) -> bool:
    return bool(words) and known_verb(words[0]) is not None


def _verb_first(words: list[str]) -> list[str]:
    """Drop what leads up to the verb, and move what belongs after it: "with the knife chop" or "the mug is lifted"."""
    if len(words) > 1 and (words[0], words[1]) in word_pairs() and words[1] not in LEAD_INS and _opens_with_verb(words):
        return words
    if words[:3] in (["let", "it", "go"], ["let", "it", "rest"], ["get", "it", "open"], ["get", "it", "clean"]):
        return words
    for index, word in enumerate(words):
        before = words[index - 1] if index else ""
        leads = word in LEAD_INS or known_noun(word) == "person"
        handing = word in ("hand", "hands") and not any(map(_is_plain_verb, words[index + 1 : index + 3]))
        if (handing or not leads) and known_verb(word) and before not in DETERMINERS - {"her"}:
            if index and set_phrase(known_verb(words[0]) or "", word):
                break  # "let someone take it"
            if index or known_noun(word) not in KINDS:
                return words[index:]
        if not leads:
            break
    if not words:
        return words
    if words[0] in DETERMINERS | PREPOSITIONS or words[0][0] == "@" or known_noun(words[0]) in KINDS | {"thing"}:
        for index in range(1, len(words)):
            free = words[index - 1] not in DETERMINERS | PREPOSITIONS and known_noun(words[index]) not in KINDS | {
                "thing",
                "food",
            }
            if known_verb(words[index]) and (free or words[index + 1 : index + 2] in (["a"], ["the"], ["it"])):
                if _opens_with_verb(words) and index > 1:
                    break
                fronted = [word for word in words[:index] if word not in _PASSIVE]
                rest = words[index + 1 :]
                if fronted and fronted[0] not in PREPOSITIONS:
                    return (
                        [words[index], *fronted, *rest]
                        if len(rest) < 2 or rest[0] in PREPOSITIONS
                        else [words[index], *rest, *fronted]
                    )
                return [words[index], *rest, *fronted]
    return _SUBJECT.sub("", " ".join(words) + " ", count=1).split() if _SUBJECT.match(" ".join(words) + " ") else words


def _is_plain_verb(word: str) -> bool:
    return known_verb(word) is not None and word not in FUNCTION_WORDS and known_noun(word) in (None, "gesture")


def _core(words: list[str]) -> list[str]:
    try:
        return _verb_first(take_modifiers(words)[1])
    except HandfulError:  # the modifiers of two clauses that are yet to be parted
        return words


def _starts_clause(before: list[str], word: str, after: list[str]) -> bool:
    """Whether a word is the verb of a new clause, though nothing joins it to the last: "lift it shake it"."""
    if not before or before[-1] in (DETERMINERS - {"that", "this"}) | {"to", "of"} or word in MODIFIER_WORDS - {"hand"}:
        return False
    previous, following = before[-1], after[0] if after else ""
    if word == "hand" and (previous in MODIFIER_WORDS or following not in ("it", "them", "the", "over")):
        return False
    if word in FUNCTION_WORDS - {"open", "clean"} or word in examples("manners") or word[0] == "@":
        return False
    is_verb = known_verb(word) == word or (known_verb(word) and following in ("it", "them"))
    if not is_verb and following not in ("it", "them"):
        return False
    core = _core(before)
    if (
        not core
        or not (_opens_with_verb(core) or core[1:2] == ["it"])
        or all(other in LEAD_INS for other in core[:1] + core[1:])
        and not (len(core) > 1 and core[-1] in ("it", "them") and following in _OBJECTS)
    ):
        return False
    if len(core) == 1 and previous == core[0] and (following not in _OBJECTS or (core[0], word) in word_pairs()):
        return False
    if following in ("it", "them"):
        return is_verb or (known_noun(word) is None and previous in ("it", "up", "down"))
    verb = known_verb(core[0]) or core[0]
    if set_phrase(verb, word) or known_noun(f"{previous} {word}"):
        return False
    is_noun = known_noun(word) not in (None, "gesture", "idea") and word != "drink"
    if following in DETERMINERS:
        return not (verb == "give" and following == "a") and not (is_noun and previous in PREPOSITIONS - {"on"})
    if word in STATES or (previous in PREPOSITIONS and (is_noun or (core[-2:-1] != ["it"] and previous != "on"))):
        return False
    if previous in FUNCTION_WORDS or previous != core[-1]:  # the last word ended its phrase
        return not is_noun or any(other in ("it", "them", "the") for other in core)
    if known_noun(word) == "gesture" and not {"the", "your", "my"} & set(core[-3:]):
        return False  # "a quick shake"
    return not is_noun and (known_noun(previous) is not None or previous[0] == "@" or following in PARTICLES)


def _is_purpose(before: list[str], word: str, after: list[str]) -> bool:
    """Whether "to" or "by" brings in a verb, as in "use it to chop" and "open it by twisting the cap"."""
    rest = _core(after[:4]) if after and after[0] in examples("manners") else after
    if not rest or not before or all(other in LEAD_INS for other in before):
        return False
    if word in ("by", "for"):
        return rest[0].endswith("ing") and known_verb(rest[0]) not in (None, rest[0]) and len(rest) > (word == "for")
    if word != "to" or known_noun(before[-1]) == "person" or rest[0] in FUNCTION_WORDS - {"open", "clean"}:
        return False
    if rest[1:2] and rest[1] in _OBJECTS and (known_verb(rest[0]) or rest[1] in ("it", "them")):
        return True
    return bool(known_verb(rest[0])) and (
        known_noun(rest[0]) in (None, "gesture") or rest[0] == "drink" or before[0] == "use"
    )


def _fragments(words: list[str]) -> list[_Fragment]:
    fragments = [_Fragment("")]
    for index, word in enumerate(words):
        current, after = fragments[-1], words[index + 1 :]
        if word in CONNECTIVES and not (
            word == "or" and after[:1] and (after[0] in MODIFIER_WORDS or after[0].isdecimal())
        ):
            if word == "while" and current.words[-1:] in (["a"], ["little"], ["short"], ["long"]):
                current.words.append(word)
            elif current.words:
                fragments.append(_Fragment(word))
            elif word != "," and current.link not in ("before", "after"):
                current.link = word
        elif word in ("to", "by", "for") and _is_purpose(current.words, word, after):
            fragments.append(_Fragment("to"))
        elif _starts_clause(current.words, word, after):
            fragments.append(_Fragment("", [word]))
        else:
            current.words.append(word)
    return [fragment for fragment in fragments if fragment.words]


def _continues(words: list[str], link: str) -> bool:
    """Whether words without a verb go on with a neighbouring clause: "into the bowl", "and the carrots"."""
    first = words[0]
    if first in FUNCTION_WORDS - {"open", "clean"} or first[0] == "@" or first == "unmoved":
        return link not in ("then", "before", "after") or first in PREPOSITIONS
    if any(word in _OBJECTS for word in words[1:2]) or link not in (",", "and", ""):
        return False
    if known_verb(first) is None:
        return any(known_noun(word) for word in words[:3]) or first.isdecimal()
    return (
        known_noun(first) in ("food", "liquid", "thing")
        and first != "drink"
        and (len(words) == 1 or known_verb(first) != first)
        and examples("actions").get(f"{first} it") is None
    )


def _joined(fragments: list[_Fragment]) -> list[Clause]:
    """One clause for each verb, with the fragments that have none given to the clause before or after."""
    joined: list[_Fragment] = []
    waiting = _Fragment("")
    for fragment, following in zip(fragments, [*fragments[1:], None]):
        core = _verb_first(take_modifiers(fragment.words)[1])
        if (
            all(word in LEAD_INS - {"it", "them"} for word in core)
            and (following or len(core) > 1)
            and " ".join(core) not in ("let go", "hand me")
        ):
            core = []
        if core and not _continues(core, fragment.link):
            link = waiting.link or fragment.link
            leading = [word for word in waiting.words if word != ","]
            moved = take_modifiers(leading)[1]
            words = [*core[:0], *fragment.words, *leading] if moved else [*leading, *fragment.words]
            joined.append(_Fragment(link, words))
            waiting = _Fragment("")
            continue
        words = fragment.words if core or take_modifiers(fragment.words)[0] != Modifiers() else []
        if not core and words[:1] == ["use"]:
            words = ["using", *words[1:]]
        ahead = following is not None and (
            following.link in (",", "", "to")
            or (
                following.link in ("and", "but")
                and not core
                and not (joined and take_modifiers(joined[-1].words)[0].pace)
            )
        )
        if (
            not joined
            or waiting.words
            or (fragment.link in ("and", "then") and ahead and (not core or core[0] in PREPOSITIONS))
        ):
            waiting = _Fragment(waiting.link or fragment.link, waiting.words + words)
        elif fragment.link == "then" and words:  # "shake it slowly, then quickly"
            repeated = _core(joined[-1].words)
            joined.append(_Fragment("then", [*(repeated[:1] if core else repeated), *words]))
        else:
            joined[-1].words += (
                ["and", *words]
                if core and fragment.link == "and" and core[0] not in PREPOSITIONS | PARTICLES | STATES
                else words
            )
    if waiting.words and joined:
        joined[-1].words += waiting.words
    elif not joined:
        joined = [_Fragment("", [word for fragment in fragments for word in fragment.words])]
    clauses = []
    for fragment in joined:
        modifiers, words = take_modifiers(fragment.words)
        clauses.append(Clause(tuple(_verb_first(words)), modifiers, fragment.link))
    return clauses


def _in_order(clauses: list[Clause]) -> list[Clause]:
    """Swap the clauses of "drink after shaking it" and "before drinking, shake it"."""
    ordered = list(clauses)
    for index, clause in enumerate(clauses):
        if clause.link == "after" and index > 0:
            ordered[index - 1 : index + 1] = [clause, replace(ordered[index - 1], link="then")]
        elif clause.link == "before" and index == 0:
            ordered[:2] = ordered[1::-1]
    return ordered


def split_clauses(words: list[str]) -> list[Clause]:
    text = reword_paces(" ".join(words)) + " "
    for pattern, wording in REWORDINGS:
        text = pattern.sub(wording, text)
    words = text.split()
    for before, word in zip(["", *words], words):
        if word in NEGATIONS and before != "the":
            raise HandfulError('Say what the hands should do and not what they should not, such as "pick it up".')
    fragments = _fragments(words)
    if any(fragment.link in ("or", "if", "unless", "when") for fragment in fragments):
        raise HandfulError('Handful cannot choose between actions or wait for a condition; join the steps with "then".')
    return _in_order(_joined(fragments))
