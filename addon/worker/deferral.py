"""Slow calls in the middle of a transaction, which a button leaves to the worker.

No transaction can stay open while the user works. So a call whose answer is not known yet raises, the transaction is
reversed, the worker computes the answer, and the operator does its work again from the top. An answer is filed under a
digest of its arguments, so one that the user's edits have outdated is never used.
"""

from __future__ import annotations

import hashlib
import pickle
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from types import SimpleNamespace
from typing import Any, TypeVar

from ...engine.errors import HandfulError

MOST_MISSES = 3  # answers in a row that may come too late for a scene that keeps changing, before Blender waits for one

Result = TypeVar("Result")


class Deferred(Exception):
    """A call that the worker must make before the work can go on."""

    def __init__(self, doing: str, function: Callable[..., object], arguments: dict[str, Any], digest: bytes) -> None:
        self.doing, self.function, self.arguments, self.digest = doing, function, arguments, digest


class Answers:
    """What the worker has computed for one press of a button. It holds no Blender data."""

    def __init__(self) -> None:
        self._known: dict[bytes, object] = {}
        self._misses: Counter[str] = Counter()
        self._most_misses = 0

    def deferring(self) -> AbstractContextManager[None]:
        """Have `in_worker` raise Deferred within the block, for each call that has no answer here."""
        return self._in_use(MOST_MISSES)

    def remembering(self) -> AbstractContextManager[None]:
        """Have `in_worker` make such calls itself within the block, and file their answers here."""
        return self._in_use(0)

    @contextmanager
    def _in_use(self, most_misses: int) -> Iterator[None]:
        token, self._most_misses = _ANSWERS.set(self), most_misses
        try:
            yield
        finally:
            _ANSWERS.reset(token)

    def add(self, call: Deferred, answer: object) -> None:
        """File a call's result, or the HandfulError that it raised."""
        self._known[call.digest] = answer

    def answer(self, doing: str, function: Callable[..., object], arguments: dict[str, Any]) -> Any:
        digest = _digest(function, arguments)
        if digest not in self._known:
            self._misses[doing] += 1
            if self._misses[doing] <= self._most_misses:
                raise Deferred(doing, function, arguments, digest)
            self._known[digest] = function(**arguments)
        del self._misses[doing]
        if isinstance(answer := self._known[digest], HandfulError):
            raise answer
        return answer


_ANSWERS: ContextVar[Answers | None] = ContextVar("answers", default=None)


def in_worker(doing: str, function: Callable[..., Result], **arguments: Any) -> Result:
    """Return `function(**arguments)`: computed here for a script, and by the worker for a button.

    The function is a pure one of the engine's, with arguments and a result that can be pickled. The caller must leave
    all as it was if this raises, and must not alter the result. `doing` is for the progress bar.
    """
    answers = _ANSWERS.get()
    return answers.answer(doing, function, arguments) if answers else function(**arguments)


def _digest(function: Callable[..., object], arguments: dict[str, Any]) -> bytes:
    digest = hashlib.sha256()
    pickler = pickle.Pickler(SimpleNamespace(write=digest.update), pickle.HIGHEST_PROTOCOL)
    pickler.fast = True  # by value alone, whichever objects happen to be shared
    pickler.dump((function, arguments))
    return digest.digest()
