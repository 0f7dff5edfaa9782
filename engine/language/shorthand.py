"""Short ways to say what is done to a joint, a key or a ball, reworded as the clauses that they stand for."""

from __future__ import annotations

import re
from collections.abc import Callable

from .amounts import NUMERAL
from .extents import METRES_IN
from .modifiers import MODIFIER_WORDS
from .quotes import text_word
from .tokens import TokenString
from .words import CONNECTIVES, FUNCTION_WORDS, MARK

KEYS = {"enter": "\n", "return": "\n", "space bar": " ", "spacebar": " ", "space": " ", "tab": "\t", "backspace": "\b"}

_LINK = "|".join(sorted(CONNECTIVES))
_REST = rf"(?: (?!(?:{_LINK}) )\S+)*?"  # within one clause
_END = rf"(?= (?:$|{MARK}|(?:{_LINK}) ))"
_THEN = r"(?:, )?(?:and then|and|then|,)"
_NOUN = rf"(?: (?!(?:{'|'.join(sorted(FUNCTION_WORDS | MODIFIER_WORDS))}|\w+ly|[0-9.]+|{MARK}\S+) )\S+){{1,3}}"
_OBJECT = rf"(?:it|them|(?:the|a|an|your|his|her){_NOUN})"
_LENGTH = "|".join(METRES_IN)
_COUNT = r"once|twice|\w+ times"
_MOVING = r"(?:turn|twist|rotat|steer|slid|push|pull|mov)\w*"
_WORKING = rf"{_MOVING}|(?:open|clos|shut|scoot|nudg|drag)\w*"
_SWINGING = r"(?:swing|slash)\w*"
_FLYING = r"(?:throw|toss|hurl|fling|chuck|lob|drop)\w*"
_COUNTED = "tap|pat|knock|rap|press|pull|push|stab|thrust|sweep|snip|squeeze"  # nouns that are their own verbs
_OPENS = r"(?:(?<=^ )|(?<=, )|(?<=then ))"
_SWITCHING = r"(?:turn|switch|flip|flick)\w*"
_PLACING = r"(?:put|plac|set|lay|drop|toss|throw|chuck|stash|stow)\w*"


def _key(match: re.Match[str]) -> str:
    return f"type {text_word(KEYS.get(match['name']) or match['letter'])}"


def _into_it(match: re.Match[str]) -> str | None:
    """Return "put the key in it", after a clause that has opened something."""
    is_open = re.search(r" (?:open|pull|slid|lift|rais)\w* ", match.string[: match.start()] + " ")
    return f"{match[1]} in it" if is_open and not re.search(r" (?:cork|stopper|nail|screw)\b", match[1]) else None


def _held_open(match: re.Match[str]) -> str:
    is_open = re.search(r" open(?:s|ed|ing)? ", match.string[: match.start()] + " ")
    return f"grab {match[1]}" if is_open else f"open {match[1]} then grab it"


_WORDINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str | None]], ...] = (
    (r"half (open\w*|clos\w+|shut\w*)", r"halfway \1"),
    (rf"leav\w+ ({_OBJECT}) (?:ajar|open a crack)", r"open \1 ajar"),
    (rf"(?:hold|keep)s? ({_OBJECT}) open(?!{_NOUN})", _held_open),
    (rf"(open\w*|pull\w*|toss\w*|throw\w*) and ((?:clos|shut|push|catch)\w*) ({_OBJECT})", r"\1 \3 and \2 it"),
    (rf"(({_MOVING}){_REST}) {_THEN} back(?: again)?{_END}", r"\1 then \2 it back"),
    (rf"(({_MOVING}|{_SWINGING}){_REST}) (?:, )?(?:and )?then (?:back )?(left|right|up){_END}", r"\1 then \2 it \3"),
    (
        rf"((?:{_WORKING}){_REST}) (?:just |only )?a (?:little bit|little|bit|tad|touch|tiny bit)(?: more| further)?"
        rf"(?:(?= (?:left|right) )|(?!{_NOUN}| of ))",
        r"\1 slightly",
    ),
    (
        r"as far as (?:it (?:goes|will go|can go)|possible)|the (?:whole|rest of the) way|"
        r"to the (?:max|stop)|until it stops",
        "all the way",
    ),
    (rf"((?:let\w* {_OBJECT} (?:fall|drop))) in{_END}", r"\1 in it"),
    (rf"(let\w* {_OBJECT}) (?:slip|go) and (fall|drop)", r"\1 \2"),
    (r"on (?:its|their|the) (?:hinges?|runners|rails)", ""),
    (r"hold\w* (?:down the trigger|the trigger down)", "pull the trigger"),
    (rf"({_FLYING}{_REST}) all the way{_END}", r"\1 far"),
    (rf"({_FLYING} (?:it|them)) right(?= (?:on|onto|in|at|to) )", r"\1"),
    (r"long press\w*", "hold down"),
    (rf"{_OPENS}(button|lever|switch|drawer|knob|dial|handle) (press|push|pull|flip|turn|twist){_END}", r"\2 the \1"),
    (rf"at (?:an angle of |an? (?={NUMERAL} degree angle))?({NUMERAL} degrees?)(?: angle)?", r"\1"),
    (r"mic drop", "drop it"),
    (r"winds? up (?:and|to)(?= (?:throw|pitch|hurl|swing|toss))", ""),
    (rf"(toss\w*|throw\w*) ({_OBJECT}) (?:up-and-down|to (?:your|him|her)self)", r"\1 \2 up and catch it"),
    (r"(?:go(?:es)?|gets?|returns?) (?:back )?to(?= (?:typing|sweeping) )|resumes?(?= \w+ing )", ""),
    (
        rf"{_OPENS}(?:a )?({NUMERAL})(?: of)? (?:(\w+) )?({_COUNTED})(?:s|es)?"
        rf"(?: of(?= the )|(?= (?:on|at|with) )|{_END})",
        lambda match: f"{match[3]} {match[1]} times {match[2] or ''}",
    ),
    (rf"(?:an? )?(?:overhead|vertical) ({_SWINGING})", r"\1 down"),
    (rf"(?:an? )?(?:horizontal|sideways) ({_SWINGING})", r"\1 to the left"),
    (rf"(({_SWITCHING}){_REST} (?:on|off){_REST}) {_THEN} (?:back )?(on|off)(?!{_NOUN}| the| it)", r"\1 and \2 it \3"),
    (rf"({_PLACING} {_OBJECT}(?: back)?) (?:in|inside)(?: there)?{_END}", _into_it),
    (r"(?:press|push)\w* and hold\w*(?: down)?", "hold down"),
    (r"(knock|tap|snip|pat)((?: \1)+)", lambda match: f"{match[1]} {len(match[0].split())} times"),
    (r"(?:(?:enter|input|writ)\w*|(?:key|punch)\w* in|tap\w* out)(?= (?:\w+ ){0,2}\")", "type"),
    (
        r"(?:press|hit|tap|push|strik|smash)\w* (?:the )?"
        rf"(?:(?P<name>{'|'.join(KEYS)})(?: key)?|(?<=the )(?P<letter>[a-z0-9]) key)",
        _key,
    ),
    (
        rf"(drop\w*{_REST}) from(?: a height of)?(?= (?:about )?(?:{NUMERAL}|half|a) (?:\w+ )?(?:{_LENGTH})s? )",
        r"\1",
    ),
    (
        rf"bounc(?:e|es|ing) (it|(?:the|a) (?:\w+ )?\w*ball)(?= (?:$|(?:{_LINK}|{_COUNT}) ))",
        r"drop \1 and catch it",
    ),
    (rf"((?:fir|shoot|squeez)\w*{_REST}) (?:round|bullet)(s?)", r"\1 shot\2"),
    (r"(?:look|peer|sight)\w* (?:down|through|along) (?:the |its )?(?:iron )?(?:sights?|scope)", "aim"),
    (rf"((?:turn|twist|rotat)\w* {_OBJECT}) (45|90|180|270|360){_END}", r"\1 \2 degrees"),
    (r"(aim\w*(?: \S+){0,2}?) (?:down|through|along) (?:the |its )?(?:iron )?(?:sights?|scope|barrel)", r"\1"),
    (r"an? (down|upwards|forward) (slash|swing|stab|thrust)", r"\2 \1"),
)


def spell_out(words: list[str]) -> list[str]:
    prompt = TokenString(words)
    for pattern, wording in _WORDINGS:
        prompt.cut(pattern, wording)
    return prompt.words
