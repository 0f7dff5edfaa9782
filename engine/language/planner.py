"""The plan of a whole shot, from its clauses in the order in which they happen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..errors import HandfulError
from .anaphora import CUPS
from .binding import Binder
from .clauses import Clause
from .clinks import Clink, read_clink
from .concurrency import check_group, holds_first, overlaps_last
from .handovers import find_recipient, is_taking, without_giver
from .history import Entry, History
from .lists import for_each_person, split_objects
from .lookup import possible_objects, singular
from .manners import is_true_of
from .names import Names
from .nouns import noun_category, stated_kind
from .performers import Speakers
from .phrases import Parse, Phrase
from .plan import Plan, Step
from .semantics import Meaning, unable, unused
from .senses import SENSES, VESSELS, resolve
from .sequences import check_follows, check_step, is_held_meanwhile, is_one_step
from .steps import STATED_HANDS, build_step, merged
from .words import PEOPLE

MOST_STEPS = 40
_AT_ONCE = ("lift", "hold", "grab", "put_down", "let_go")  # done to "the mug and the apple" with a hand for each


class Planner:
    def __init__(self, clauses: Sequence[Clause], names: Names) -> None:
        self.clauses, self.names = clauses, names
        self.history, self.speakers = History(), Speakers(names.cast)
        self.binder = Binder(names, clauses, self.history, self.speakers)

    def plan(self) -> Plan:
        subject = None
        performers: tuple[str, ...] = ()
        for clause, following in zip(self.clauses, [*self.clauses[1:], None]):
            if clause.has_subject or clause.subject != subject:
                subject, performers = clause.subject, self.speakers.subjects(clause.subject, self._receiver(clause))
            self._check_no_bystander(clause)
            self.speakers.note(map(self.names.cast.performer, clause.words))
            if clink := read_clink(clause, len(performers)):
                self._add_clink(clink, clause, performers)
            else:
                self._add_clause(clause, performers, following)
        return self._finished()

    def _check_no_bystander(self, clause: Clause) -> None:
        """Refuse "pour for the guest while he holds the cup", where the subject may be no performer."""
        if not clause.has_subject or clause.subject[0] in PEOPLE or len(self.names.cast.nearest) > 1:
            return
        for earlier in (entry.meaning for entry in self.history.entries if not entry.meaning.clause.subject):
            if any(phrase.category == "person" for phrase in earlier.parse.phrases):
                raise HandfulError(f'"{clause.subject[0]}" could be someone who is no performer of the scene.')

    def _receiver(self, clause: Clause) -> str | None:
        """Who was just handed the prop, if the clause goes on about that prop."""
        last, reading = self.history.last, self.binder.reading(clause)
        if last is None or reading is None or ("back" in clause.words and is_taking(clause)):
            return None
        nouns = [phrase for phrase in reading.props if phrase.category != "it"]
        return last.step.recipient if all(last.prop in possible_objects(p, self.names) for p in nouns) else None

    def _add_clause(self, clause: Clause, performers: Sequence[str], following: Clause | None) -> None:
        """Add a step for each of a clause's performers, or for each of its objects."""
        is_joint = clause.words[-1:] == ("together",)
        if len(performers) > 1:
            clause = replace(clause, words=clause.words[: -1 if is_joint else None])
            parts = [(performer, for_each_person(clause, self.names)) for performer in performers]
        else:
            single = replace(clause, words=clause.words[: -1 if is_joint else None])
            variants = split_objects(single, self.binder.reading(single), performers[0], self.history, self.names)
            parts = [(performers[0], variant) for variant in (variants if len(variants) > 1 else [clause])]
        if len(parts) > 1 and clause.modifiers.overlap == "simultaneously":
            is_joint, clause = True, replace(clause, modifiers=replace(clause.modifiers, overlap=""))
        follows = overlaps_last(clause, self.history)
        for number, (performer, part) in enumerate(parts):
            if len(parts) > 1 and len(performers) == 1 and part.modifiers.hand == "both":  # one in each
                part = replace(part, modifiers=replace(part.modifiers, hand=None))
                is_joint = True
            is_listed = bool(number) or clause.is_gapped
            together = follows if not number else is_joint or len(performers) > 1
            self._add_step(part, performer, together, is_listed, following)

    def _add_step(
        self, clause: Clause, performer: str, together: bool, is_listed: bool, following: Clause | None
    ) -> None:
        history, last = self.history, self.history.last
        clause, giver = without_giver(clause, performer, self.speakers)
        taken = [entry.prop for entry in history.last_group() if together and entry.performer != performer]
        if is_taking(clause) and clause.words[-1] == "back" and performer not in history.holders().values():
            clause = replace(clause, words=clause.words[:-1]) if history.holders() else clause
        prop, reference, meaning = self.binder.bind(clause, performer if giver is None else giver, taken, together)
        identity, view = self.binder.identity(prop), self.names.about(prop)
        upcoming = self.binder.reading(following) if following else None
        if meaning.sense in SENSES and SENSES[meaning.sense].needs_context:
            looks_next = upcoming is not None and resolve(upcoming.sense, identity.kind) == "inspect"
            if resolve(meaning.sense, identity.kind) == "inspect" and not (looks_next or prop in history.holders()):
                raise unable(meaning.text)
        has_agent = meaning.parse.verb == "get" and following and following.conjunction == "to"  # "get the dog to sit"
        if prop != self.names.prop and (has_agent or (together and meaning.sense == "tilt")):
            raise unable(meaning.text)
        step = build_step(meaning, identity, performer, history, view, together)
        if step.action == "offhand" and is_listed and not {"hand", "hands"} & set(clause.words):  # "swap glasses"
            raise unable(meaning.text)
        step = self._with_recipient(step, meaning, prop, performer)
        holder = history.holders().get(prop, performer)
        if giver is not None or (holder != performer and is_taking(clause) and step.action in ("lift", "grab")):
            self._add_taking(
                Entry(step, prop, holder if giver is None else giver, meaning, reference), performer, together
            )
            return
        was_handed = last is not None and (last.prop, last.step.recipient) == (prop, performer)
        if was_handed and is_taking(clause) and step in (Step("lift"), Step("grab")):
            return  # "Anna offers Ben the can, and he takes it"
        lifts_next = (
            upcoming
            and upcoming.sense == "lift"
            and all(p.category == "it" or view.is_prop(p.words) for p in upcoming.props)
        )
        if (step.action, meaning.parse.verb) == ("lift", "take") and lifts_next:
            step = replace(step, action="grab")  # "take it by the cap and lift it"
        if last and (last.prop, last.performer) == (prop, performer) and not is_listed:
            step = self._after_same_prop(step, meaning, last, prop)
        else:
            if clause.conjunction == "but":
                raise HandfulError(f'Handful finishes each step before the next, so join "{meaning.text}" with "then".')
            is_pair = is_listed and step.action in _AT_ONCE and not step.target and clause.conjunction != "then"
            is_pair = is_pair and not (
                clause.modifiers.hand in ("left", "right")
                and last
                and last.step.hand == step.hand
                and step.action in ("put_down", "let_go")
            )
            step = replace(step, together=together or is_pair)
        self._append(Entry(step, prop, performer, meaning, reference))

    def _after_same_prop(self, step: Step, meaning: Meaning, last: Entry, prop: str) -> Step:
        """The step, which takes the place of the last one if the two clauses describe one movement."""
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

    def _with_recipient(self, step: Step, meaning: Meaning, prop: str, performer: str) -> Step:
        recipient = find_recipient(meaning, step.action, performer, self.speakers, self.names.about(prop))
        if recipient is None and step.action == "pass" and meaning.parse.has("back") and not step.target:
            givers = (
                e.performer for e in reversed(self.history.entries) if (e.prop, e.step.recipient) == (prop, performer)
            )
            recipient = next(givers, None)
        if recipient is None:
            return step
        self.speakers.note([recipient])
        if step.target not in (None, recipient) and not any(word in PEOPLE for word in meaning.clause.words):
            return step
        return replace(step, recipient=recipient, target=None)

    def _add_taking(self, entry: Entry, taker: str, together: bool) -> None:
        """Add "Ben takes the can from Anna" as Anna's pass, or finish the pass in which she holds it out."""
        step, last = entry.step, self.history.last
        if step.action not in ("lift", "grab") or step.target or step.seconds or step.count:
            raise unable(entry.meaning.text)
        if step.hand or step.part:
            raise HandfulError(
                'In a handover only the giver\'s hand can be named; say "then hold it in the left hand".'
            )
        if self.history.holders().get(entry.prop, entry.performer) != entry.performer:
            raise HandfulError(f'{entry.performer or "The performer"} does not have "{entry.prop}" to give.')
        self.speakers.note([entry.performer])
        step = Step("pass", pace=step.pace, recipient=taker, together=together)
        if last and last.prop == entry.prop and last.step.action == "pass" and last.step.recipient is None:
            step = replace(merged(self.history.entries.pop().step, step), target=None, together=last.step.together)
        self._append(replace(entry, step=step))

    def _add_clink(self, clink: Clink, clause: Clause, performers: Sequence[str]) -> None:
        text, modifiers = self.names.spoken(clause.words), clause.modifiers
        if clink.partner is not None:
            partner = self.names.cast.performer(clink.partner)
            partner = self.speakers.other_than(clink.partner, performers[0]) if partner is None else partner
            if partner is None:  # "clink glasses with him", who is not on the stage
                self._add_clause(clause, performers, None)
                return
            performers = (performers[0], partner)
        if len(set(performers)) != 2:
            raise HandfulError(f'It takes two performers to "{text}".')
        for qualifier in modifiers.qualifiers:
            if not is_true_of(qualifier, "clink"):
                raise unused(qualifier, text)
        if modifiers.hand in ("other", "same") or modifiers.receiver or modifiers.seconds:
            raise HandfulError(f'"{text}" can have a pace, a count, and the left or the right hand, but no more.')
        self.speakers.note(performers)
        props = [self._vessel(who, noun, text) for who, noun in zip(performers, (clink.noun, clink.partner_noun))]
        meaning = Meaning(clause, text, "clink", Parse("clink", ()))
        follows = modifiers.overlap != "simultaneously" and overlaps_last(clause, self.history)
        for number, (performer, prop) in enumerate(zip(performers, props)):
            hand = None if number and clink.partner else STATED_HANDS.get(modifiers.hand)
            step = Step("clink", hand, None, modifiers.pace or 1, modifiers.count, None, props[1 - number])
            self._append(Entry(replace(step, together=follows or number > 0), prop, performer, meaning, "noun"))

    def _vessel(self, performer: str, noun: tuple[str, ...], text: str) -> str:
        """What a performer clinks with: a vessel in the hand, or else their own of those that the noun fits."""
        names, history = self.names, self.history
        kinds = {name: stated_kind(name) for name in (names.prop, *names.others) if name}
        vessels = [name for name, kind in kinds.items() if kind in VESSELS.split()]
        glasses = [name for name in vessels if kinds[name] in CUPS - {"bowl"}]
        held = [name for name in history.held_by(performer) if name in vessels or not kinds.get(name)]
        poured = {entry.prop for entry in history.entries if entry.step.action == "pour"}
        held = sorted((name for name in held if name not in poured), key=lambda name: name not in glasses)
        is_any = noun in ((), ("glasses",), ("drinks",))
        options: list[str] = []
        if noun and noun != ("drinks",):
            phrase = Phrase("", "the", noun, noun_category(noun))
            phrase = Phrase("", "the", ("glass",), "cup") if is_any else singular(phrase, names) or phrase
            options = [name for name in possible_objects(phrase, names) if name in vessels or name in held]
        if is_any and held and held[0] not in options:
            return held[0]
        if is_any and len(options) < 2:
            options = glasses if len(glasses) > 1 else vessels
        if not options:
            raise names.missing(noun or ("glass",)) if is_any or noun_category(noun) in CUPS else unable(text)
        return self.binder.referents.belonging(performer, options, names.spoken(noun or ("glass",)))

    def _append(self, entry: Entry) -> None:
        if entry.step.recipient == entry.performer:
            raise HandfulError(f"{entry.performer or 'The performer'} cannot both give the prop and take it.")
        check_step(entry.step, entry.meaning.clause.modifiers)
        self.history.entries.append(entry)
        check_group(self.history)
        if len(self.history.entries) > MOST_STEPS:
            raise HandfulError(f"The prompt has more than {MOST_STEPS} steps, so make the shot in parts.")

    def _finished(self) -> Plan:
        selection, own = self.names.prop, self.names.cast.own
        entries = holds_first(self.history.entries)
        props = dict.fromkeys(entry.prop for entry in entries)
        if "" in props and len(props) > 1:
            unnamed = next(entry.meaning for entry in entries if not entry.prop)
            nouns = [phrase for phrase in unnamed.props if phrase.category != "it"]
            if nouns:
                raise self.names.missing(nouns[0].words)
        steps = tuple(
            replace(
                entry.step,
                prop=None if entry.prop == selection else entry.prop,
                performer=None if entry.performer == own else entry.performer,
            )
            for entry in entries
        )
        kinds = {prop: self.binder.identity(prop).kind for prop in props if prop != selection}
        one_handed = any(clause.modifiers.one_handed for clause in self.clauses)
        return Plan(steps, self.binder.identity(selection).kind, one_handed, kinds, selection, own)
