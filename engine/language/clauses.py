"""A prompt as clauses in the order in which they happen, each with its verb first."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import takewhile

from ..errors import HandfulError
from .boundaries import OBJECT_OPENERS, Fragment, core, fragments
from .examples import examples, known_noun, known_verb
from .idioms import reword_idioms
from .modifiers import Modifiers, take_modifiers
from .subjects import SOMEONE
from .verbs import Words, leads_in, missing_verb, verb_first
from .words import DETERMINERS, FUNCTION_WORDS, NEGATIONS, NOT_VERBS, PARTICLES, PREPOSITIONS, QUESTIONS, STATES


@dataclass(frozen=True)
class Clause:
    words: Words  # without the modifiers
    modifiers: Modifiers
    conjunction: str = ""  # the connective before it
    has_subject: bool = False


def _content(fragment: Fragment, is_last: bool) -> Words:
    """The fragment's core, or nothing if it only greets or leads in, as "hey" and "make it" do before a verb."""
    words = core(fragment.words)
    is_example = " ".join(words) in examples("actions") and (
        is_last or examples("actions")[" ".join(words)] not in ("unable", "chatter")
    )
    return () if all(map(leads_in, words)) and not is_example and (len(words) < 2 or words[-1] == "you") else words


def _has_verb(words: Words, conjunction: str, previous: str) -> bool:
    """Whether words are a clause, and not a piece of one such as "into the bowl" or "and the carrots"."""
    if not words:
        return False
    first, has_object = words[0], len(words) > 1 and words[1] in OBJECT_OPENERS
    if (first in NOT_VERBS and not (has_object and (known_verb(first) or first == "down"))) or first[0] == "@":
        return conjunction in ("then", "before", "after") and first not in PREPOSITIONS | DETERMINERS
    if has_object or conjunction not in (",", "and", ""):
        return True
    if known_verb(first):  # "stir the milk and butter"
        return known_verb(first) == "drink" or not {known_noun(first), known_noun(previous)} <= {"food", "liquid"}
    describes = not (
        known_noun(previous) or known_verb(previous) or previous in FUNCTION_WORDS
    )  # "black and white mug"
    return not (known_noun(first) or first == "unmoved" or (describes and any(map(known_noun, words[1:3]))))


def _looks_ahead(fragment: Fragment, content: Words, last: Fragment, following: Fragment | None) -> bool:
    """Whether a fragment without a verb belongs to the clause after it: "and, with the left hand, drink"."""
    if following is None or fragment.conjunction not in ("and", "then") or (content and content[0] not in PREPOSITIONS):
        return False
    if following.conjunction in (
        "and",
        "but",
    ):  # "and slowly and gently lower it", but not "lift it slowly and gently and"
        return not content and take_modifiers(last.words)[0].pace is None
    return following.conjunction in (",", "", "to")


def _is_gesture(words: Words) -> bool:
    """Whether words are an action but for their verb, as in "take a bite and a sip"."""
    return len(words) > 1 and words[0] in ("a", "an", "another") and known_noun(words[-1]) == "gesture"


def _joined(pieces: list[Fragment]) -> list[Fragment]:
    """One fragment for each verb, with those that have none given to the clause before or after."""
    joined: list[Fragment] = []
    waiting = Fragment("")
    for piece, following in zip(pieces, [*pieces[1:], None]):
        content = _content(piece, following is None)
        words = piece.words if content or take_modifiers(piece.words)[0] != Modifiers() else ()
        if _has_verb(content, piece.conjunction, joined[-1].words[-1] if joined else ","):
            fronted = take_modifiers(waiting.words)[1]
            joined.append(
                Fragment(
                    waiting.conjunction or piece.conjunction,
                    words + waiting.words if fronted else waiting.words + words,
                )
            )
            waiting = Fragment("")
        elif not joined or waiting.words or _looks_ahead(piece, content, joined[-1], following):
            waiting = Fragment(waiting.conjunction or piece.conjunction, waiting.words + words)
        elif words and (
            piece.conjunction == "then" or (piece.conjunction == "and" and _is_gesture(content))
        ):  # "shake it slowly, then quickly"
            repeated = core(joined[-1].words)
            joined.append(Fragment("then", (repeated[:1] if content else repeated) + words))
        else:
            is_another = piece.conjunction == "and" and content and content[0] not in PREPOSITIONS | PARTICLES | STATES
            keeps_conjunction = is_another or (
                content and piece.conjunction in ("while", "until", "because", "so", "before", "after")
            )
            ends_noun = (
                piece.conjunction == ","
                and content
                and content[0] not in FUNCTION_WORDS
                and known_noun(joined[-1].words[-1])
            )
            joined[-1].words += (piece.conjunction, *words) if keeps_conjunction or ends_noun else words
    if not joined:
        return [Fragment("", tuple(word for piece in pieces for word in piece.words))]
    joined[-1].words += waiting.words
    return joined


def _with_instruments(clauses: list[Clause]) -> list[Clause]:
    """Turn "use the knife to chop" into "chop with the knife"."""
    merged: list[Clause] = []
    for clause in clauses:
        if merged and clause.conjunction == "to" and merged[-1].words[:1] and known_verb(merged[-1].words[0]) == "use":
            use = merged.pop()
            instrument = ("with", *use.words[1:]) if use.words[1:] else ()
            stated = {name: value for name, value in vars(clause.modifiers).items() if value}
            stated["qualifiers"] = use.modifiers.qualifiers + clause.modifiers.qualifiers
            clause = replace(use, words=clause.words + instrument, modifiers=replace(use.modifiers, **stated))
        merged.append(clause)
    return merged


def _in_order(clauses: list[Clause]) -> list[Clause]:
    """Swap the clauses of "drink after shaking it" and "before drinking, shake it"."""
    ordered = list(clauses)
    for index, clause in enumerate(clauses):
        if clause.conjunction == "after" and index > 0:
            ordered[index - 1 : index + 1] = [clause, replace(ordered[index - 1], conjunction="then")]
        elif clause.conjunction == "before" and index == 0:
            ordered[:2] = ordered[1::-1]
    return ordered


def split_clauses(words: list[str]) -> list[Clause]:
    words = reword_idioms(words)
    negated = any(word in NEGATIONS and before != "the" for before, word in zip(["", *words], words))
    if negated or words[:1] == ["unmoved"]:
        raise HandfulError('Say what the hands should do and not what they should not, such as "pick it up".')
    if words[:1] and words[0] in QUESTIONS:
        raise HandfulError('Handful does not answer questions; type an action, such as "pick it up".')
    pieces = fragments(words)
    if any(piece.conjunction in ("or", "if", "unless", "when") for piece in pieces):
        raise HandfulError('Handful cannot choose between actions or wait for a condition; join the steps with "then".')
    for piece in pieces:
        if piece is pieces[0] or piece.conjunction == "then":
            piece.words = missing_verb(take_modifiers(piece.words)[1]) + piece.words
    clauses = []
    for fragment in _joined(pieces):
        modifiers, rest = take_modifiers(fragment.words)
        has_subject = any(word in (SOMEONE, "him", "her", "them") for word in takewhile(leads_in, rest))
        clauses.append(
            Clause(
                verb_first(rest),
                modifiers,
                fragment.conjunction,
                has_subject,
            )
        )
    return _in_order(_with_instruments(clauses))
