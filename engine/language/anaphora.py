"""The object that "it" stands for, or that a clause leaves unsaid, read by sense as a person would."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..errors import HandfulError
from .history import RELEASING, History, StepEntry
from .mentions import WIELDING
from .nouns import CAPS, telling_words
from .phrases import PLACES, Phrase
from .plan import FLIGHTS
from .semantics import Meaning
from .senses import TOOLS, VESSELS, resolve
from .sorts import FIXTURE, FURNITURE
from .suitability import Identity, suitability
from .words import listed, word_set

TAKING = word_set("take grab accept receive get snatch collect seize grasp")  # from another's hand, if it is in one
CUPS = word_set("mug cup wineglass bowl fryingpan")  # what gets filled
POURERS = word_set("bottle can jar teapot pitcher box")
_IN_HAND = word_set("put_down let_go offhand wait hang_up drop")  # the senses that need the prop to be held
_CARRYING_OFF = word_set("put_down drop throw toss pass offhand")
_CARRIERS = word_set("tray plate platter saucer basket bag bucket")  # handed on with what has been put on them
_WORKED_ON = ("stir", "hammer", "chop", "stab", "fire", "cut")


def is_patient(phrase: Phrase, meaning: Meaning, action: str | None) -> bool:
    """Return whether a pronoun could be what a tool works on, as in "stir it" and "hit it"."""
    return not phrase.preposition and action in _WORKED_ON and meaning.parse.verb not in WIELDING


def unclear(meaning: Meaning, options: Sequence[str]) -> HandfulError:
    choices = listed([name or "the selected prop" for name in options]) if len(options) > 1 else "several objects"
    return HandfulError(f'"{meaning.text}" could be about {choices}; name the object.')


@dataclass(frozen=True)
class Anaphora:
    """Resolves pronouns from the steps so far, and from what each object is good for."""

    history: History
    selection: str
    identity: Callable[[str], Identity]
    owners: Mapping[str, str]
    context: Sequence[str] = ()  # objects that the wording has named already, for a step that comes later

    def _filled(self) -> str | None:
        """Return the vessel that was last poured into or stirred, unless another has been named and handled since."""
        for entry in reversed(self.history.entries):
            step = entry.step
            if step.action in ("pour", "stir") and step.target:
                return step.target if self.identity(step.target).kind in TOOLS["pour"] else None
            is_vessel = self.identity(entry.prop).kind in TOOLS["drink"]
            if entry.reference == "noun" and is_vessel and step.action not in RELEASING:
                return None
        return None

    def place(self, phrase: Phrase, action: str | None, prop: str | None) -> str | None:
        """Return the object of a pronoun that is not the prop: "into it", "hit it".

        `prop` is None if it is not yet known.
        """
        entries = self.history.entries
        named = [name for name in (*self.context, *self.history.recent()) if name and name != prop]
        options = named or [name for name in [self.selection] if name and name != prop]
        kinds = {name: self.identity(name).kind for name in options}
        again = [e.step.target for e in reversed(entries) if e.step.action == action and e.step.target in options]
        if action in ("pour", "stir"):
            cups = [name for name in options if kinds[name] in CUPS]
            vessels = [name for name in options if kinds[name] in POURERS or (name == self.selection and not named)]
            filled = [name for name in [self._filled()] if name in options]
            return next(iter((*filled, *cups, *again, *vessels)), None)
        if phrase.preposition in ("in", "into", "inside"):
            hollow = [name for name in self.history.opened() if name in options]
            hollow += [name for name in options if kinds[name] in CUPS | POURERS]
            return next(iter((*hollow, *(name for name in options if kinds[name] is None))), None)
        if phrase.preposition:
            return next(iter((*again, *options)), None)
        handled = {self.selection, *self.context, *(entry.prop for entry in entries), *again}
        return next((name for name in options if name in handled), None)

    def prop(self, meaning: Meaning, performer: str, excluded: Collection[str], is_together: bool) -> str:
        """Return the prop of a clause that has no noun for it. `excluded` are the objects that it names otherwise."""
        history, last = self.history, self.history.last
        pronoun = next((phrase for phrase in meaning.props if phrase.category == "it"), None)
        if pronoun and is_patient(pronoun, meaning, resolve(meaning.sense, None)):
            pronoun = None
        if self.context and pronoun and (name := self._first_suited(meaning, self.context, excluded)) is not None:
            return name
        if last is None:
            return self.selection
        may_be_cap = pronoun and meaning.sense in FLIGHTS and last.step.action == "open" and not last.step.on_joint
        if may_be_cap and (cap := next((word for word in last.meaning.clause.words if word in CAPS), None)):
            raise unclear(meaning, [f"the {cap}", last.prop])
        if (name := self._to_close(meaning, excluded)) is not None:
            return name
        if meaning.sense in _CARRYING_OFF and last.is_in_place and FURNITURE in self.identity(last.prop).sorts:
            options = (*history.held_by(performer), *history.recent(), self.selection)  # "open the fridge, put it in"
            loose = [name for name in options if name not in excluded and FURNITURE not in self.identity(name).sorts]
            if loose:
                return loose[0]
        if (vessel := self._served(meaning, performer, excluded)) is not None:
            return vessel
        holders = history.holders()
        own = [entry for entry in history.last_group() if performer in (entry.performer, entry.step.recipient)]
        own = [entry for entry in own if holders.get(entry.prop, performer) == performer]
        held = [name for name in history.held_by(performer) if name not in excluded]
        is_other_object = last.reference != "pronoun" or last.performer != performer
        if is_together and meaning.sense in ("hold", "grab") and last.step.target and pronoun and is_other_object:
            return last.step.target  # "pour the jug into the cup while holding it"
        if is_together and not pronoun and meaning.sense in TOOLS:  # "hold the glass while pouring"
            excluded = {*excluded, *(entry.prop for entry in history.last_group())}
        if not own:
            name = self._after_another(meaning, performer, pronoun, held, excluded)
        elif meaning.sense in _IN_HAND:
            name = self._in_hand(meaning, own, held, excluded)
        elif meaning.sense in ("use", "again") or (pronoun and pronoun.preposition in ("with", "using")):
            name = self._only(meaning, [entry.prop for entry in own if entry.prop not in excluded])
        else:
            is_put_away = not pronoun and own[-1].step.action in RELEASING and meaning.sense in TOOLS
            name = self._first_suited(meaning, held, excluded) if is_put_away else None  # "put the mug down and drink"
            name = self._in_focus(meaning, own, pronoun, excluded) if name is None else name
        if name is None:
            free = [name for name in (*history.recent(), self.selection) if holders.get(name, performer) == performer]
            handled = {self.selection, *(entry.prop for entry in history.entries)}
            name = self._first_suited(meaning, (*held, *(n for n in free if n in handled and not pronoun)), excluded)
        if name is None and not own and not (pronoun and last.performer != performer):
            raise HandfulError(f'Handful cannot tell which object "{meaning.text}" is about; name it.')
        return (own or [last])[-1].prop if name is None else name

    def _to_close(self, meaning: Meaning, excluded: Collection[str]) -> str | None:
        """Return what a clause that closes something is about: the last that was opened, filled or emptied."""
        is_pushed_in = meaning.sense == "push" and meaning.parse.has("in", "back")
        if meaning.sense not in ("close", "put_back_on") and not is_pushed_in:
            return None
        sources = [name for entry in self.history.entries[-1:] for name in (entry.source, entry.step.target) if name]
        sources = [name for name in sources if FIXTURE in self.identity(name).sorts]
        return self._first_suited(meaning, [*self.history.opened(), *sources], excluded)

    def _suited(self, meaning: Meaning, options: Iterable[str], excluded: Collection[str]) -> list[str]:
        """Return the options that the clause's action suits best, in their order. Empty if it suits none."""
        ranks = {name: suitability(meaning.sense, self.identity(name)) for name in options if name not in excluded}
        return [name for name, rank in ranks.items() if rank == max(ranks.values()) > 0]

    def _first_suited(self, meaning: Meaning, options: Iterable[str], excluded: Collection[str]) -> str | None:
        return next(iter(self._suited(meaning, options, excluded)), None)

    def _only(self, meaning: Meaning, options: Sequence[str]) -> str | None:
        if len(options) > 1:
            raise unclear(meaning, options)
        return options[0] if options else None

    def _served(self, meaning: Meaning, performer: str, excluded: Collection[str]) -> str | None:
        """Return the vessel that was just filled, if the clause drinks or toasts and the vessel is the performer's to
        use.
        """
        filled = self._filled()
        if filled is None or filled in excluded or self.identity(filled).kind not in VESSELS.split():
            return None
        if resolve(meaning.sense, self.identity(filled).kind) not in ("drink", "toast") or meaning.sense == "use":
            return None
        holder = self.history.holders().get(filled, self.owners.get(filled))
        poured = {entry.prop for entry in self.history.entries if entry.step.action == "pour"}
        others = [name for name in self.history.held_by(performer) if name != filled and name not in poured]
        own = next((name for name in others if self.identity(name).kind in VESSELS.split()), None)
        if holder == performer or (holder is None and own is None):
            return filled
        if own is None or holder is None:
            raise unclear(meaning, [filled, own] if own else [filled, *sorted(poured)])
        return own

    def _in_hand(
        self, meaning: Meaning, own: list[StepEntry], held: list[str], excluded: Collection[str]
    ) -> str | None:
        """Return the prop of "put it down": what the last step has in the hand."""
        focus = dict.fromkeys(name for entry in own for name in (entry.prop, entry.step.target))
        if in_hand := [name for name in held if name in focus]:
            return self._only(meaning, in_hand)
        released = [entry.prop for entry in own if entry.prop not in excluded and not (entry.is_in_place and held)]
        return self._only(meaning, released if meaning.sense == "let_go" and not held else [*released, *held])

    def _in_focus(
        self, meaning: Meaning, own: list[StepEntry], pronoun: Phrase | None, excluded: Collection[str]
    ) -> str | None:
        """Return which of the last step's prop and its target the clause is about."""
        last, holders = own[-1], self.history.holders()
        props = [entry.prop for entry in own]
        target = last.step.target if last.step.action in ("pour", "put_down", "stir", "hammer", "chop") else None
        is_carrier = target and meaning.sense == "pass" and not _CARRIERS.isdisjoint(telling_words(target))
        is_movable = target and (self.identity(target).kind or target in holders or is_carrier)
        options = self._suited(meaning, [*props, *([target] if target and is_movable else [])], excluded)
        if len(options) < 2 or len(props) > 1:
            same = [e.prop for e in own if e.step.action == meaning.sense != "lift" and e.prop in options]
            return self._only(meaning, same or options)
        is_taking = meaning.sense in ("lift", "grab") and meaning.parse.verb in TAKING | {"pick"}
        if is_taking and last.prop in holders and target not in holders:
            return target
        if not pronoun or last.step.action == meaning.sense:
            return last.prop
        if meaning.sense == "pass" and last.step.action != "put_down":
            raise unclear(meaning, options)
        if last.reference == "pronoun" or (is_taking and last.prop == self.selection):
            return last.prop
        if last.reference == "implied" and last.step.action in ("pour", "stir"):  # "fill the shaker and shake it"
            return target
        raise unclear(meaning, options)

    def _after_another(
        self, meaning: Meaning, performer: str, pronoun: Phrase | None, held: list[str], excluded: Collection[str]
    ) -> str | None:
        """Return the prop of a performer who had no part in the last step, or who has just given its prop away."""
        group, holders = self.history.last_group(), self.history.holders()
        props = [entry.prop for entry in group if entry.prop not in excluded]
        if meaning.sense in ("lift", "grab", "reach"):
            targets = [e.step.target for e in group if e.step.action == "pour" and e.step.target]
            is_raised = meaning.parse.verb not in TAKING | {"pick"} and held
            return self._only(meaning, [*props, *targets, *(held if is_raised else [])])
        own = held[:1] if meaning.sense in _IN_HAND else self._suited(meaning, held, excluded)[:1]
        theirs = self._suited(meaning, props, excluded) if pronoun else []
        if meaning.sense in _IN_HAND and own:
            theirs = [name for name in theirs if name not in holders and meaning.parse.governed_by(*PLACES)]
        if not own and any(entry.performer == performer for entry in group):
            return None
        return self._only(meaning, [*own, *theirs])
