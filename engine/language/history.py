"""The steps that have been read so far, and what follows from them: who holds what, and in which hand."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .plan import OPPOSITE, Hand, Step
from .semantics import Meaning

RELEASING = ("put_down", "let_go")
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
        for entry in self.entries:
            holders.pop(entry.prop, None)
            if entry.step.action not in RELEASING:
                holders[entry.prop] = entry.performer if entry.step.recipient is None else entry.step.recipient
        return dict(reversed(holders.items()))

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
            if entry.step.action == "offhand":
                holder = OPPOSITE.get(holder)
        return holder
