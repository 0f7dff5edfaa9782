"""The steps that have been read so far, and what follows from them: who holds what, and in which hand."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from .plan import JOINTED, OPPOSITE, THROWS, TOUCHES, Hand, Step
from .semantics import Meaning

RELEASING = ("put_down", "let_go", "drop", *sorted(THROWS))
Reference = Literal["noun", "pronoun", "implied"]  # how a clause speaks of its prop


@dataclass
class StepEntry:
    """A step, with its prop and its performer by name even where they are the selection and the stage's own."""

    step: Step
    prop: str
    performer: str
    meaning: Meaning
    reference: Reference
    source: str | None = None  # the object that the prop was taken from
    is_listed: bool = False  # it says all of its step, so that its neighbours add nothing to it

    @property
    def changes_hands(self) -> bool:
        """Whether the step gives or throws its prop to the performer's other hand."""
        is_thrown = self.step.action in THROWS | {"drop"} and self.meaning.to_other_hand
        return is_thrown or self.step.action == "offhand"

    @property
    def is_in_place(self) -> bool:
        """Whether the step works or touches its prop without picking it up."""
        is_cap = self.step.action in ("open", "close") and not self.step.on_joint
        return self.step.action in JOINTED | TOUCHES and not is_cap


class History:
    def __init__(self) -> None:
        self.entries: list[StepEntry] = []

    @property
    def last(self) -> StepEntry | None:
        return self.entries[-1] if self.entries else None

    def last_group(self) -> list[StepEntry]:
        """Return the last step, after those that happen together with it."""
        start = max((index for index, entry in enumerate(self.entries) if not entry.step.together), default=0)
        return self.entries[start:]

    def holders(self) -> dict[str, str]:
        """Return the performer who has each prop that is in a hand, the last handled first."""
        holders: dict[str, str] = {}
        lifted: set[str] = set()  # which stay in the hand while they are worked or touched
        for entry in self.entries:
            if entry.is_in_place and entry.prop in lifted:
                continue
            holders.pop(entry.prop, None)
            lifted.discard(entry.prop)
            is_caught = entry.step.recipient is not None or entry.changes_hands
            if is_caught or not (entry.step.action in RELEASING or entry.is_in_place):
                lifted.update([entry.prop] * (entry.step.action != "grab"))
                holders[entry.prop] = entry.performer if entry.step.recipient is None else entry.step.recipient
        return dict(reversed(holders.items()))

    def opened(self) -> list[str]:
        """Return the objects that a step has opened or pulled and none has closed since, the last first."""
        states = {e.prop: e.step.action for e in self.entries if e.step.action in ("open", "close", "pull", "slide")}
        worked = (
            entry.prop for entry in reversed(self.entries) if entry.prop in states and entry.step.action in JOINTED
        )
        return [prop for prop in dict.fromkeys(worked) if states[prop] != "close"]

    def is_lifted(self, prop: str, performer: str) -> bool:
        """Return whether a performer has a prop in the hand, and off where it stood."""
        before = takewhile(lambda entry: entry.step.action not in RELEASING, reversed(self.handling(prop, performer)))
        is_moved = any(entry.step.action not in ("grab", "idle") and not entry.is_in_place for entry in before)
        return prop in self.held_by(performer) and (is_moved or not self.handling(prop, performer))

    def held_by(self, performer: str) -> list[str]:
        return [prop for prop, holder in self.holders().items() if holder == performer]

    def recent(self) -> list[str]:
        """Return the props, the targets and the sources, the last named first."""
        names = (name for entry in reversed(self.entries) for name in (entry.step.target, entry.source, entry.prop))
        return [name for name in dict.fromkeys(names) if name is not None]

    def handling(self, prop: str, performer: str) -> list[StepEntry]:
        """Return what a performer has done with a prop since another last had it."""
        found: list[StepEntry] = []
        for entry in self.entries:
            if entry.prop == prop:
                found = [*found, entry] if entry.performer == performer and entry.step.recipient is None else []
        return found

    def hand(self, prop: str, performer: str) -> Hand | None:
        """Return the hand in which a performer has a prop, or last had it, where the prompt has said."""
        holder = None
        for entry in self.handling(prop, performer):
            holder = entry.step.holder or holder
            if entry.changes_hands:
                holder = OPPOSITE.get(holder)
        return holder
