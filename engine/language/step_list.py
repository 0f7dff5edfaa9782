"""A prompt that lists its steps, each after a bullet, and the entries that are worded as `step_words` words them.

Such an entry names its objects exactly, so it is taken at its word and owes nothing to its neighbours. What follows its
objects is read as a note. Any other entry is read as a prompt is.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ..errors import HandfulError
from .examples import examples, groups
from .names import Names, Piece
from .notes import read_note, with_note
from .nouns import stated_kind
from .plan import FLIGHTS, KINDS, THROWS, Step, Weight
from .step_words import (
    BULLET,
    FORMS,
    KIND_WORDS,
    LOOPED,
    ONE_HANDED,
    TARGET_WORDS,
    UNNAMED_PERFORMER,
    UNNAMED_PROP,
    Form,
)
from .suitability import could_be_done, identify
from .travel import WAYS
from .words import PARTICLES, noun_forms

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_TYPED = rf"\btype {_QUOTED}"
_WEIGHTS: dict[str, Weight] = {"light": "light", "heavy": "heavy", "very heavy": "very heavy"}
_KINDS = {KIND_WORDS.get(kind, f"a {kind}"): kind for kind in KINDS}
_FACTS = re.compile(
    rf" \((?:(?P<kind>{'|'.join(_KINDS)})(?:, (?=\w)|(?=\))))?(?P<weight>light|heavy|very heavy|[0-9]*\.?[0-9]+ kg)?\)"
)
_TARGETLESS_PUT = Form("put_down", "put")  # which needs a target in place of "down"


@dataclass(frozen=True)
class ListedStep:
    """A step whose prop is given by name, even if it is the selected one."""

    step: Step
    text: str


@dataclass(frozen=True)
class Entry:
    """An entry of a list, with what it says beside its steps taken out."""

    text: str
    kinds: dict[str, str]  # by the name of the prop
    weights: dict[str, Weight]
    one_handed: bool
    loop: bool


def is_list(prompt: str) -> bool:
    return prompt.startswith(BULLET)


def list_entries(prompt: str, names: Iterable[str]) -> list[str]:
    """Return the text after each bullet that is neither in quotes nor in one of the names."""
    kept = "|".join((*(re.escape(name) for name in names if BULLET in name), _TYPED))
    starts = [match.start() for match in re.finditer(f"{kept}|({BULLET})", prompt) if match[1]]
    entries = (prompt[start + 1 : end].strip() for start, end in zip(starts, [*starts[1:], None]))
    return [entry for entry in entries if entry]


def _spellings(names: Names) -> dict[str, str]:
    """Return the objects' names by how an entry has them, the longest first."""
    spellings = {name or UNNAMED_PROP: name for name in (*names.others, names.prop) if name not in names.pieces}
    return dict(sorted(spellings.items(), key=lambda pair: -len(pair[0])))


def _weight(words: str) -> Weight:
    weight = _WEIGHTS.get(words) or float(words.removesuffix(" kg"))
    if not weight:
        raise HandfulError(f'A prop must weigh more than nothing, so "{words}" cannot be.')
    return weight


def read_entry(text: str, names: Names) -> Entry:
    """Return an entry without the kind and the weight in brackets after a name, and what it says of the whole clip."""
    kinds: dict[str, str] = {}
    weights: dict[str, Weight] = {}
    spellings, own_words = _spellings(names), match.end() if (match := re.search(_TYPED, text)) else 0
    for match in list(_FACTS.finditer(text, own_words))[::-1]:
        before = text[: match.start()]
        is_in_name = any(match[0] in name and text[: match.end()].endswith(name) for name in spellings)
        name = next((name for spelling, name in spellings.items() if before.endswith(spelling)), None)
        if name is not None and not is_in_name:
            kinds |= {name: _KINDS[match["kind"]]} if match["kind"] else {}
            weights |= {name: _weight(match["weight"])} if match["weight"] else {}
            text = before + text[match.end() :]
    rest, one_handed = re.subn(f", {ONE_HANDED}(?=,|$)", "", text[own_words:])
    rest, loop = re.subn(f", {LOOPED}(?=,|$)", "", rest)
    return Entry(text[:own_words] + rest, kinds, weights, bool(one_handed), bool(loop))


def _after(text: str, opening: str) -> str | None:
    """Return the rest of a text that opens with some whole words. None if it opens otherwise."""
    rest = text[len(opening) :]
    return rest if text.startswith(opening) and rest[:1] in ("", " ", ",") else None


def _is_piece(words: str, whole: str, names: Names) -> bool:
    """Return whether "the ... of" names a moving piece, and not where to hold: "the handle of Mug"."""
    noun = words.split()[-1]
    is_known = noun in names.inside_words or not groups("pieces").keys().isdisjoint(noun_forms(noun))
    return is_known and not (noun in examples("parts") and stated_kind(whole) not in (None, "box", "book", "keyboard"))


def _things(text: str, names: Names) -> Iterator[tuple[str, str | None, str]]:
    """Yield each object that a text may open with, the words for its piece, and the rest of the text."""
    piece = re.match(r"the ((?:\w+ )*?\w+) of ", text)
    for spelling, name in _spellings(names).items():
        if (rest := _after(text, spelling)) is not None:
            yield name, None, rest
        if piece and (rest := _after(text[piece.end() :], spelling)) is not None and _is_piece(piece[1], name, names):
            yield name, piece[1], rest


def _aimed(step: Step, rest: str, names: Names) -> Iterator[tuple[Step, str]]:
    """Yield the step with each target or recipient that the rest of its entry may open with, and then with none."""
    usual = TARGET_WORDS.get(step.action)
    for word in dict.fromkeys((usual, "into") if step.action in FLIGHTS - {"catch"} | {"put_down"} else (usual,)):
        if word and rest.startswith(f" {word} "):
            for target, piece, tail in _things(rest[len(word) + 2 :], names):
                if (target, piece) != (step.prop, step.piece):
                    yield replace(step, target=target, target_piece=piece, into=word != usual), tail
    if step.action in THROWS | {"pass"}:
        for performer in sorted(names.roster.nearest, key=len, reverse=True):
            if (after := _after(rest, f" to {performer or UNNAMED_PERFORMER}")) is not None:
                yield replace(step, recipient=performer), after
    yield step, rest


def _readings(text: str, names: Names) -> Iterator[tuple[Step, str]]:
    """Yield each step that the verb and the objects of an entry may stand for, and the words after them."""
    typed = None
    if match := re.match(f"type ({_QUOTED}) (?=on )", text):
        with suppress(ValueError):
            typed, text = json.loads(match[1]) or None, "type " + text[match.end() :]
    for form in (*FORMS, _TARGETLESS_PUT):
        if not text.startswith(form.before + " "):
            continue
        for prop, piece, rest in _things(text[len(form.before) + 1 :], names):
            if (after := _after(rest, form.after)) is not None:
                step = Step(form.action, prop=prop, piece=piece, text=typed, back=form.back, on_joint=form.on_joint)
                yield from (pair for pair in _aimed(step, after, names) if form != _TARGETLESS_PUT or pair[0].target)


def _opening(text: str, names: Names) -> tuple[bool, str | None, str]:
    """Return whether an entry says "meanwhile", the performer that it names, and the rest."""
    together, text = text.startswith("meanwhile "), text.removeprefix("meanwhile ")
    for performer in sorted(filter(None, names.roster.nearest), key=len, reverse=True):
        if text.startswith(f"{performer}: "):
            return together, performer, text[len(performer) + 2 :]
    return together, None, text


def listed_performers(entry: str, performers: Sequence[str]) -> list[str]:
    """Return those of the performers that an entry of a list names exactly, as who acts or as who takes the prop."""
    acting = [name for name in performers if entry.removeprefix("meanwhile ").startswith(f"{name}: ")]
    return acting + [name for name in performers if re.search(rf" to {re.escape(name)}(?:$|[ ,])", entry)]


def _completed(step: Step, tail: str, fps: float) -> Step | None:
    """Return a step with the words after its objects as a note on it. None if they are no note, or do not suit it."""
    if not tail.strip(" ,."):
        return step
    if step.action not in WAYS and tail.split()[0].strip(",.") in PARTICLES:  # "lift Mug up" is no higher than usual
        return None
    try:
        note = read_note(tail, fps)
        return None if note.names_a_step else with_note(step, note)
    except HandfulError:
        return None


def listed_step(entry: Entry, names: Names, fps: float) -> ListedStep | None:
    """Return the step of an entry that is worded as `step_words` would. None for any other."""
    together, performer, text = _opening(entry.text, names)
    for head, tail in _readings(text, names):
        prop = identify([], names.about(head.prop or ""))
        prop = replace(prop, kind=entry.kinds.get(head.prop or "", prop.kind))
        step = _completed(replace(head, performer=performer, together=together), tail, fps)
        if step and (step.piece or could_be_done(step, prop)):
            return ListedStep(step, text.removesuffix(tail))
    return None


def with_piece_names(listed: ListedStep, names: Names) -> tuple[ListedStep, Names]:
    """Return the step with each piece as an object of its own, and the names with those pieces among them."""
    step = listed.step
    if step.piece:
        piece = Piece(step.prop or "", step.piece)
        names = names.with_pieces([piece])
        step = replace(step, prop=names.piece_name(piece), piece=None)
    if step.target_piece:
        piece = Piece(step.target or "", step.target_piece)
        names = names.with_pieces([piece])
        step = replace(step, target=names.piece_name(piece), target_piece=None)
    return replace(listed, step=step), names
