"""A prompt as clauses in the order in which they happen, each with its verb first."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

from ..errors import HandfulError
from .boundaries import OBJECT_OPENERS, Fragment, core, fragments
from .directions import is_direction
from .examples import examples, known_noun, known_verb, verb_senses
from .extents import join_extents
from .idioms import reword_idioms
from .modifiers import Modifiers, take_modifiers
from .shorthand import spell_out
from .verbs import Words, leads_in, missing_verb, verb_first
from .words import (
    DEFINITE,
    DETERMINERS,
    FUNCTION_WORDS,
    NEGATIONS,
    NOT_VERBS,
    PARTICLES,
    PEOPLE,
    PREPOSITIONS,
    QUESTIONS,
    STATES,
)

_PLACES = ("on", "onto", "in", "into", "to", "over")
_AMOUNTS = ("little", "bit", "slightly")
_AS_SUBJECT = {"he": "he", "she": "she", "they": "they", "him": "he", "her": "she", "them": "they"}  # "let him drink"


@dataclass(frozen=True)
class Clause:
    words: Words  # without the modifiers
    modifiers: Modifiers
    conjunction: str = ""  # the connective before it
    subject: Words = ()  # a pronoun, or a word of PEOPLE for each person. It is the last one, if the clause has none
    has_subject: bool = False
    is_fronted: bool = False
    is_gapped: bool = False
    context: Words = ()  # a clause that happens later, but may name what "it" is: "drink the tea after stirring it"
    number: int = 0  # its place in the prompt

    @property
    def is_participle(self) -> bool:
        return bool(self.words) and self.words[0].endswith("ing") and known_verb(self.words[0]) != self.words[0]


def _content(fragment: Fragment, is_last: bool) -> Words:
    """Return the fragment's core, or nothing if it only greets or leads in, as "hey" and "make it" do before a verb."""
    words = core(fragment.words)
    is_example = " ".join(words) in examples("actions") and (
        is_last or examples("actions")[" ".join(words)] not in ("unable", "chatter")
    )
    return () if all(map(leads_in, words)) and not is_example and (len(words) < 2 or words[-1] == "you") else words


def _has_verb(words: Words, conjunction: str, previous: str) -> bool:
    """Return whether words are a clause, and not a piece of one such as "into the bowl" or "and the carrots"."""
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
    """Return whether a fragment without a verb belongs to the clause after it: "and, with the left hand, drink"."""
    if following is None or fragment.conjunction not in ("and", "then") or (content and content[0] not in PREPOSITIONS):
        return False
    if following.conjunction in (
        "and",
        "but",
    ):  # "and slowly and gently lower it", but not "lift it slowly and gently and"
        return not content and take_modifiers(last.words)[0].pace is None and not is_direction(last.words[-1])
    return following.conjunction in (",", "", "to")


def _is_gesture(words: Words) -> bool:
    """Return whether words are an action but for their verb, as in "take a bite and a sip"."""
    return len(words) > 1 and words[0] in ("a", "an", "another") and known_noun(words[-1]) == "gesture"


def _elided(last: Words, words: Words, content: Words) -> Words:
    """Return a clause without a verb, filled in from the last: "put the mug on the tray, then the can"."""
    if not content or not last:
        return last + words
    place = next((index for index, word in enumerate(last) if word in _PLACES and last[index + 1 :]), len(last))
    particles = tuple(word for word in last[1:place] if word in ("up", "down"))
    if not (content[0] in DEFINITE or content[0][0] == "@"):
        return last[:1] + words
    if _has_place(("", *words)):
        return last[:1] + particles + words
    if place == len(last):
        is_given = len(last) > 2 and known_noun(last[1]) == "person" and last[2] in DETERMINERS  # "give Ben the can"
        return last[: 1 + is_given] + particles + words
    verb = known_verb(last[0]) or ""
    if "pour" in verb_senses().get(verb, ()) and verb not in ("put", "give"):  # the new object may pour or be filled
        raise HandfulError('Say the whole of each step, as in "pour the jug into the cup, then pour it into the bowl".')
    return last[:1] + particles + words + last[place:]


def _joined(pieces: list[Fragment]) -> list[Fragment]:
    """Return one fragment for each verb, with those that have none given to the clause before or after."""
    joined: list[Fragment] = []
    waiting = Fragment("")
    for piece, following in zip(pieces, [*pieces[1:], None]):
        content = _content(piece, following is None)
        says_more = take_modifiers(piece.words)[0] != Modifiers() or any(word in PEOPLE for word in piece.words)
        words = piece.words if content or says_more else ()
        if _has_verb(content, piece.conjunction, joined[-1].words[-1] if joined else ","):
            fronted = take_modifiers(waiting.words)[1]
            if not joined and piece.conjunction == "then" and fronted and fronted[0] not in PREPOSITIONS:
                joined, waiting = [waiting], Fragment("")  # a step of its own, though its verb is not known
            words = words + waiting.words if fronted else waiting.words + words
            joined.append(replace(piece, conjunction=waiting.conjunction or piece.conjunction, words=words))
            waiting = Fragment("")
        elif not joined or waiting.words or _looks_ahead(piece, content, joined[-1], following):
            waiting = Fragment(waiting.conjunction or piece.conjunction, waiting.words + words)
        elif words and (
            piece.conjunction == "then" or (piece.conjunction == "and" and _is_gesture(content))
        ):  # "shake it slowly, then quickly"
            repeated = core(joined[-1].words)
            joined.append(Fragment("then", _elided(repeated, words, content)))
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
            ends_amount = piece.conjunction == "," and joined[-1].words[-1] in _AMOUNTS  # "a little, slowly"
            joined[-1].words += (piece.conjunction, *words) if keeps_conjunction or ends_noun or ends_amount else words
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
            stated["directions"] = use.modifiers.directions + clause.modifiers.directions
            clause = replace(use, words=clause.words + instrument, modifiers=replace(use.modifiers, **stated))
        merged.append(clause)
    return merged


def _with_subjects(clauses: list[Clause]) -> list[Clause]:
    """Give each clause without a subject the last one, or that of its main clause: "before drinking, Ben toasts"."""
    result: list[Clause] = []
    for clause, following in zip(clauses, [*clauses[1:], None]):
        inherited = result[-1].subject if result else ()
        if following and following.subject and clause.is_participle and (clause.is_fronted or not result):
            inherited = following.subject
        result.append(replace(clause, subject=clause.subject or inherited))
    return result


def _in_order(clauses: list[Clause]) -> list[Clause]:
    """Return the clauses as they happen, with "while" on the later of two: "drink after shaking it" shakes first."""
    ordered: list[Clause] = []
    remaining = clauses[::-1]
    while remaining:
        clause = remaining.pop()
        word = clause.conjunction
        has_main = bool(remaining) and remaining[-1].conjunction in (",", "")
        if clause.is_fronted and has_main:
            main = remaining.pop()
            first = replace(clause, context=() if ordered else main.words)
            if word == "before":
                ordered += [replace(main, conjunction="then", context=clause.words), clause]
            elif word == "while":
                ordered += [replace(first, conjunction="then"), replace(main, conjunction="while")]
            else:
                ordered += [first, main]
        elif clause.is_fronted and word != "after":
            raise HandfulError(f'Handful cannot tell which step "{word}" belongs to; put it between the two steps.')
        elif word == "after" and not clause.is_fronted:
            if not ordered or ordered[-1].conjunction == "while" or ordered[-1].modifiers.overlap:
                raise HandfulError('Handful cannot tell which step "after" belongs to; give the steps in their order.')
            main = ordered.pop()
            ordered += [replace(clause, context=main.words), replace(main, conjunction="then")]
        else:
            ordered.append(clause)
    return ordered


def _has_place(words: Words) -> bool:
    return any(word in _PLACES for word in take_modifiers(words)[1][1:])


def _fill_gaps(pieces: list[Fragment]) -> None:
    """Repeat the verb for an object with a hand or a place of its own: "and the bottle in the right hand"."""
    for last, piece in pairwise(pieces):
        before, words = core(last.words), piece.words
        if piece.conjunction not in ("and", "then", ",") or not before or not known_verb(before[0]):
            continue
        if words[0] in ("into", "onto") and piece.conjunction == "and" and words[0] in before:  # "and into the bowl"
            piece.words = before[: before.index(words[0])] + words
        elif (words[0] in DEFINITE or words[0][0] == "@") and take_modifiers(words)[1][:1] == words[:1]:
            has_hands = take_modifiers(words)[0].hand and take_modifiers(last.words)[0].hand
            is_clause = _has_verb(core(words), piece.conjunction, last.words[-1])
            if is_clause or not (has_hands or (_has_place(words) and _has_place(before))):
                continue
            piece.words = (before[0], *(word for word in before[1:] if word in ("up", "down")), *words)
        else:
            continue
        piece.is_gapped = True


def _clause(fragment: Fragment, number: int) -> Clause:
    modifiers, rest = take_modifiers(fragment.words)
    words = verb_first(rest)
    lead_in = rest[: len(rest) - len(words)]
    places = [n for n, word in enumerate(lead_in) if word in PEOPLE or word in _AS_SUBJECT]
    if places and places[-1] - places[0] >= len(places) and any(word in PEOPLE for word in lead_in[places[0] + 1 :]):
        raise HandfulError("A step has one subject, so say only who does it.")  # "Anna lets Ben drink"
    subject = tuple(dict.fromkeys(_AS_SUBJECT.get(lead_in[n], lead_in[n]) for n in places))
    subject = tuple(word for word in subject if word in PEOPLE) or subject[-1:]
    is_fronted, is_gapped = fragment.is_fronted, fragment.is_gapped
    waits = any(direction.text.endswith((" before", " then")) for direction in modifiers.directions)
    conjunction = "then" if waits and fragment.conjunction in (",", "") else fragment.conjunction
    return Clause(words, modifiers, conjunction, subject, bool(subject), is_fronted, is_gapped, (), number)


def split_clauses(words: list[str]) -> list[Clause]:
    words = join_extents(spell_out(reword_idioms(words)))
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
    _fill_gaps(pieces)
    clauses = [_clause(fragment, number) for number, fragment in enumerate(_joined(pieces))]
    return _in_order(_with_subjects(_with_instruments(clauses)))
