"""The plan of a whole shot, from its clauses in the order in which they happen."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..errors import HandfulError
from .binding import Binder
from .caps import names_a_cap
from .clauses import Clause
from .clinks import check_clinks, clink_entries, read_clink
from .concurrency import check_group, holds_first, overlaps_last
from .directions import directed, with_directions_of
from .handovers import as_handover, is_taking, throw_before, with_recipient, without_giver
from .history import RELEASING, History, StepEntry
from .implied import with_implied, with_pairs_repeated
from .lists import for_one_person, split_objects
from .lookup import possible_objects, source_of
from .means import as_one_movement, is_outcome
from .modifiers import Modifiers
from .moves import as_move
from .names import Names
from .performers import Speakers
from .phrases import Parse
from .plan import Plan, Step
from .semantics import Meaning
from .sequences import (
    check_context,
    check_follows,
    check_one_grasp,
    check_other_prop,
    check_step,
    is_held_meanwhile,
    is_one_step,
    is_taken_to_lift,
)
from .step_list import ListedStep
from .steps import build_step, merged
from .throws import with_catches

MOST_STEPS = 40
TOO_MANY_STEPS = f"The prompt has more than {MOST_STEPS} steps, so make the shot in parts."
_AT_ONCE = (
    "lift",
    "hold",
    "grab",
    "put_down",
    "let_go",
    "drop",
    "open",
    "close",
)  # done to "the mug and the apple" with a hand for each


def _check_length(entries: list[StepEntry]) -> None:
    if len(entries) > MOST_STEPS:
        raise HandfulError(TOO_MANY_STEPS)


def _is_done_at_once(step: Step) -> bool:
    return step.action in _AT_ONCE and not step.target and (step.on_joint or step.action not in ("open", "close"))


class Planner:
    """Reads the clauses one by one, each in the light of the steps before it."""

    def __init__(self, parts: Sequence[Clause | ListedStep], names: Names, kinds: Mapping[str, str]) -> None:
        """`kinds` are those that a list of steps gives to props, by their names."""
        self.parts, self.names = parts, names
        self.clauses = [part for part in parts if isinstance(part, Clause)]
        self.history, self.speakers = History(), Speakers(names.roster)
        self.binder = Binder(names, self.clauses, self.history, self.speakers, kinds)

    def plan(self) -> Plan:
        subject: tuple[str, ...] | None = None
        performers: tuple[str, ...] = ()
        for clause, upcoming in zip(self.parts, [*self.parts[1:], None]):
            if isinstance(clause, ListedStep):
                subject, performers = (), (self._add_listed(clause),)
                continue
            following = upcoming if isinstance(upcoming, Clause) else None
            if clause.has_subject or clause.subject != subject:
                subject, performers = clause.subject, self.speakers.subjects(clause.subject, self._receiver(clause))
            self.speakers.check_is_performer(clause, self.history)
            self.speakers.note(map(self.names.roster.performer, clause.words))
            if is_outcome(clause, self.history.last, self.names):
                self._direct_last(clause)
                continue
            clink = read_clink(clause, len(performers))
            entries = clink_entries(clink, clause, performers, self.binder.referents) if clink else []
            for entry in entries:
                self._append(entry)
            if not entries:
                self._add_clause(clause, performers, following)
        return self._finished()

    def _add_listed(self, listed: ListedStep) -> str:
        """Add a step that a list gives in full, and return its performer."""
        step, history = listed.step, self.history
        prop, performer = step.prop or "", self.names.roster.own if step.performer is None else step.performer
        if step.together and history.last is None:
            raise HandfulError(f'There is no step before "{listed.text}", so leave out its "meanwhile".')
        self.speakers.note([performer, step.recipient])
        clause = Clause((step.action,), Modifiers(), "then", number=-len(history.entries) - 1)
        meaning = Meaning(clause, listed.text, step.action, Parse(step.action, ()))
        before = [entry.step for entry in history.handling(prop, performer)]
        check_one_grasp(before, step)
        self._append(StepEntry(step, prop, performer, meaning, "noun", is_listed=True))
        return performer

    def _direct_last(self, clause: Clause) -> None:
        """Give the last step the directions of a clause that only says what it brings about."""
        last = self.history.entries[-1]
        last.step = directed(last.step, clause.modifiers.directions)

    def _receiver(self, clause: Clause) -> str | None:
        """Return who was just handed the prop, if the clause goes on about that prop."""
        last, reading = self.history.last, self.binder.reading(clause)
        if last is None or reading is None or ("back" in clause.words and is_taking(clause)):
            return None
        nouns = [phrase for phrase in reading.props if phrase.category != "it"]
        return last.step.recipient if all(last.prop in possible_objects(p, self.names) for p in nouns) else None

    def _add_clause(self, clause: Clause, performers: Sequence[str], following: Clause | None) -> None:
        """Add a step for each of a clause's performers, or for each of its objects."""
        is_joint = clause.words[-1:] == ("together",)
        plain = replace(clause, words=clause.words[:-1]) if is_joint else clause
        reading = self.binder.reading(plain)
        if len(performers) > 1:
            parts = [(who, for_one_person(plain, reading, who, self.binder.referents)) for who in performers]
        else:
            variants = split_objects(plain, reading, performers[0], self.history, self.names)
            parts = [(performers[0], variant) for variant in (variants if len(variants) > 1 else [clause])]
        if len(parts) > 1 and clause.modifiers.overlap == "simultaneously":
            is_joint, clause = True, replace(clause, modifiers=replace(clause.modifiers, overlap=""))
        follows = overlaps_last(clause, self.history)
        for number, (performer, part) in enumerate(parts):
            if len(parts) > len(performers) and part.modifiers.hand == "both":  # one object in each
                part, is_joint = replace(part, modifiers=replace(part.modifiers, hand=None)), True
            if number:  # the clause waits once, before its first step
                kept = tuple(each for each in part.modifiers.directions if each.change != "pause")
                part = replace(part, modifiers=replace(part.modifiers, directions=kept))
            together = (is_joint or len(performers) > 1) if number else follows
            is_listed = number > 0 or (clause.is_gapped and clause.conjunction != "then")
            self._add_step(part, performer, together, is_listed, following)

    def _add_step(
        self, clause: Clause, performer: str, together: bool, is_listed: bool, following: Clause | None
    ) -> None:
        """Add the step of a clause with one performer and one prop. `is_listed` says that it shares its verb."""
        history, last = self.history, self.history.last
        clause, giver = without_giver(clause, performer, self.speakers, history)
        taken = [entry.prop for entry in history.last_group() if together and entry.performer != performer]
        prop, reference, meaning = self.binder.bind(clause, performer if giver is None else giver, taken, together)
        identity, view = self.binder.identity(prop), self.names.about(prop)
        upcoming = self.binder.reading(following) if following else None
        meaning = as_move(meaning, upcoming, identity, prop in history.holders(), history.is_lifted(prop, performer))
        check_context(meaning, upcoming, identity, prop in history.holders())
        if prop != self.names.prop or is_listed:
            check_other_prop(meaning, following, together, is_listed)
        step = build_step(meaning, identity, performer, history, view, together)
        entry = StepEntry(
            replace(step, together=together), prop, performer, meaning, reference, source_of(meaning, view)
        )
        if last and clause.conjunction == "until":
            raise HandfulError(f'Handful cannot go on until "{meaning.text}", so give the step an amount or a time.')
        if (
            step.action == "let_go"
            and last
            and last.prop == prop
            and (last.is_in_place or (step.cues and last.step.action in RELEASING))  # "toss it, release on frame 18"
            and prop not in history.holders()
        ):
            last.step = with_directions_of(replace(step, pause=0.0, hesitation=0.0), last.step)
            if step.pause or step.hesitation:
                raise HandfulError(f'The hand leaves "{last.prop}" by itself, so it cannot wait to "{meaning.text}".')
            return  # the hand leaves a door or a button by itself
        last = None if last and last.is_listed else last  # which stays as it is
        if last and not is_listed and (entries := as_one_movement(last, entry, self.names)) is not None:
            history.entries.pop()
            for each in entries:
                self._append(each)
            return
        if step.action == "catch" and giver is not None:
            if throw := throw_before(entry, giver, history, self.speakers):
                self._append(throw)
            self._append(entry)
            return
        handover = as_handover(entry, giver, history, self.speakers, view)
        if handover is not entry:
            if handover is not None:
                self._append(handover)
            return
        if is_taken_to_lift(step, meaning, upcoming, view):
            step = replace(step, action="grab")
        if step.action == "put_down" and names_a_cap(prop) and step.target in history.opened():  # the lid goes back on
            prop, step = step.target, replace(step, action="close", target=None, back=False)
            entry = replace(entry, prop=prop)
        step = with_recipient(step, entry, history, self.speakers, view)
        if last and (last.prop, last.performer) == (prop, performer) and not is_listed:
            step = self._after_same_prop(step, meaning, last, prop)
        elif clause.conjunction == "but":
            raise HandfulError(f'Handful finishes each step before the next, so join "{meaning.text}" with "then".')
        else:
            step = replace(step, together=together or (is_listed and _is_done_at_once(step)))
        self._append(replace(entry, step=step))

    def _after_same_prop(self, step: Step, meaning: Meaning, last: StepEntry, prop: str) -> Step:
        """Return the step, which takes the place of the last one if the two clauses describe one movement."""
        history, identity = self.history, self.binder.identity(prop)
        if step.action == "hold" and is_held_meanwhile(last.meaning, meaning):
            step = merged(step, last.step)
        elif is_one_step(last.meaning, meaning, identity.kind):
            step = merged(last.step, step)
        else:
            before = [entry.step for entry in history.handling(prop, last.performer)]
            check_follows(last.meaning, meaning, before or [last.step], step, identity)
            return step
        history.entries.pop()
        return replace(step, together=last.step.together)

    def _append(self, entry: StepEntry) -> None:
        if entry.step.recipient == entry.performer:
            raise HandfulError(f"{entry.performer or 'The performer'} cannot both give the prop and take it.")
        check_step(entry.step, entry.meaning.clause.modifiers)
        self.history.entries.append(entry)
        check_group(self.history)
        _check_length(self.history.entries)

    def _kind(self, prop: str) -> str | None:
        """Return what a prop is. A torch that is switched on is a flashlight."""
        kind = self.binder.identity(prop).kind
        is_switched = any((entry.prop, entry.step.action) == (prop, "switch_on") for entry in self.history.entries)
        return "flashlight" if kind == "torch" and is_switched else kind

    def _finished(self) -> Plan:
        selection, own = self.names.prop, self.names.roster.own
        entries = with_implied(holds_first(self.history.entries), self.binder.identity)
        entries = with_catches(with_pairs_repeated(entries))
        _check_length(entries)
        check_clinks(entries)
        props = dict.fromkeys(entry.prop for entry in entries)
        unnamed = [p for entry in entries if not entry.prop for p in entry.meaning.props if p.category != "it"]
        if unnamed and len(props) > 1:  # with no selection, a noun that fits nothing is an object that is missing
            raise self.names.missing(unnamed[0].words)
        steps = tuple(
            replace(
                entry.step,
                prop=None if entry.prop == selection else entry.prop,
                performer=None if entry.performer == own else entry.performer,
            )
            for entry in entries
        )
        kinds = {prop: self._kind(prop) for prop in props if prop != selection}
        one_handed = any(clause.modifiers.one_handed for clause in self.clauses)
        return Plan(steps, self._kind(selection), one_handed, kinds, selection, own)
