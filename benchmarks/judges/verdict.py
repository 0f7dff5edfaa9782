"""What a judge finds."""

from __future__ import annotations

from dataclasses import dataclass, field


class Unseen(Exception):
    """A part of the action is missing, without which the rest cannot be judged."""


@dataclass
class Verdict:
    reasons: list[str] = field(default_factory=list)  # why the clip fails; none if it passes
    frame: int = -1  # at which the action is under way, and so where its grasp is judged

    def expect(self, condition: object, reason: str) -> None:
        if not condition:
            self.reasons.append(reason)

    def require(self, condition: object, reason: str) -> None:
        """As `expect`, but a failure ends the judging."""
        self.expect(condition, reason)
        if not condition:
            raise Unseen
