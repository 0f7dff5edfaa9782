"""The state of Choose Object: the user's marks, their undo history, and the worker's latest mask."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from ...engine.errors import HandfulError
from ..worker.client import WORKER
from .marks import Marks

if TYPE_CHECKING:
    from .job import PhotoJob
    from .tasks import Proposal


class MarkEditor:
    """Sends marks to the worker without blocking. Those made while it is busy are sent when it is done."""

    def __init__(self, job: PhotoJob) -> None:
        self.proposal: Proposal | None = None
        self._job, self._history = job, [Marks(job.request.box, job.request.clicks, job.request.hand_number)]
        self._ask()

    @property
    def marks(self) -> Marks:
        return self._history[-1]

    @property
    def status(self) -> str:
        if self.proposal is None or WORKER.busy:
            return "Finding the hand and the object..."
        if self.proposal.trouble:
            return self.proposal.trouble
        hand = f"Hand {self.proposal.hand_number} of {self.proposal.hands_seen}. " * (self.proposal.hands_seen > 1)
        return f"{hand}Press Enter if the outline is right. If not, drag a box around the object."

    def mark(self, marks: Marks) -> None:
        if marks != self.marks:
            self._history.append(marks)

    def undo(self) -> None:
        self._history = self._history[:-1] or self._history

    def next_hand(self) -> None:
        if self.proposal:
            present = self.marks.hand_number or self.proposal.hand_number
            self.mark(self.marks.next_hand(present, self.proposal.hands_seen))

    def poll(self) -> Proposal | None:
        """Return a proposal that has just arrived, if any. After the first, errors are shown and not raised."""
        arrived = None
        try:
            arrived = WORKER.poll() if WORKER.busy else None
            self.proposal = arrived or self.proposal
            if not WORKER.busy and self._asked != self.marks:
                self._ask()
        except HandfulError as error:
            if self.proposal is None:
                raise
            self.proposal = replace(self.proposal, trouble=str(error))
        return arrived

    def _ask(self) -> None:
        self._asked = self.marks
        WORKER.start("propose", replace(self._job, request=replace(self._job.request, **asdict(self.marks))))
