"""Words as one string, from which phrases are cut as they are read."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from ..errors import HandfulError

Value = TypeVar("Value")


class TokenString:
    def __init__(self, words: Sequence[str]) -> None:
        self.text = " ".join(["", *words, ""])  # a space on each side of every word

    @property
    def words(self) -> list[str]:
        return self.text.split()

    def opens_with(self, *stems: str) -> bool:
        """Return whether one of the first few words begins with one of the stems."""
        return any(word.startswith(stems) for word in self.words[:4])

    def cut(self, pattern: str, leaving: str | Callable[[re.Match[str]], str | None] = "") -> list[re.Match[str]]:
        """Replace each run of whole words that matches. A function may decline a match by returning None."""
        found = []

        def replacement(match: re.Match[str]) -> str:
            left = match.expand(leaving) if isinstance(leaving, str) else leaving(match)
            if left is None:
                return match[0]
            found.append(match)
            return " ".join(["", *left.split()])

        self.text = re.sub(rf" (?:{pattern})(?= )", replacement, self.text)
        return found


def only(values: list[Value], what: str) -> Value | None:
    """Return the value that a clause gives, however often it gives it."""
    if len(set(values)) > 1:
        raise HandfulError(f'One step can have only one {what}; put "then" between two steps.')
    return values[0] if values else None
