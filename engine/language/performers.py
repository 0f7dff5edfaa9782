"""Which performer a subject, a pronoun or a possessive stands for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..errors import HandfulError
from .clauses import Clause
from .history import History
from .roster import Roster
from .words import PEOPLE, listed, shortened

_PRONOUN_OF = {"he": "he", "him": "he", "his": "he", "she": "she", "her": "she"}


class Speakers:
    """The performers that a prompt has spoken of so far."""

    def __init__(self, roster: Roster) -> None:
        self.roster = roster
        self.mentioned: list[str] = []
        self._used: set[str] = set()  # the pronouns for a lone performer
        self._group: tuple[str, ...] = ()  # the last subject of several people

    def note(self, names: Iterable[str | None]) -> None:
        self.mentioned += [name for name in dict.fromkeys(names) if name is not None and name not in self.mentioned]

    def subjects(self, words: Sequence[str], holder: str | None) -> tuple[str, ...]:
        """Return who acts in a clause with this subject. `holder` was just handed the prop that the clause is about."""
        found = tuple(name for word in words for name in self._subject(word, holder)) or (self.roster.own,)
        if len(set(found)) < len(found):
            raise HandfulError(f"{listed(list(found), 'and')} are one performer.")
        self._group = found if len(found) > 1 else self._group
        self.note(found)
        return found

    def check_is_performer(self, clause: Clause, history: History) -> None:
        """Refuse "pour for the guest while he holds the cup", where a lone performer may not be the subject."""
        if not clause.has_subject or clause.subject[0] in PEOPLE or len(self.roster.nearest) > 1:
            return
        orders = (entry.meaning for entry in history.entries if not entry.meaning.clause.subject)
        if any(phrase.category == "person" for meaning in orders for phrase in meaning.parse.phrases):
            raise HandfulError(f'"{clause.subject[0]}" could be someone who is no performer of the scene.')

    def _subject(self, word: str, holder: str | None) -> tuple[str, ...]:
        roster = self.roster
        if (name := roster.performer(word)) is not None:
            return (name,)
        if word in _PRONOUN_OF:
            return (self._singular(word, holder),)
        if self._group or len(self.mentioned) > 1:
            return self._group or tuple(self.mentioned)
        if len(roster.nearest) > 2:
            raise self._unclear(word, list(roster.nearest))
        return tuple(roster.nearest)

    def _singular(self, word: str, holder: str | None) -> str:
        roster = self.roster
        if len(roster.nearest) == 1:
            self._used.add(_PRONOUN_OF[word])
            if len(self._used) > 1 or (roster.has_names and roster.named and not self._called(word, [roster.own])):
                raise HandfulError(f'The scene has one performer, so "{word}" cannot be another.')
            return roster.own
        options = self._called(word, self.mentioned or [roster.own])
        options = options or [name for name in roster.nearest if roster.pronouns[name] == _PRONOUN_OF[word]]
        options = [holder] if holder is not None and holder in options else options
        if not (options or self.mentioned):
            return roster.own
        if len(options) != 1:
            raise self._unclear(word, options or list(roster.nearest))
        roster.pronouns[options[0]] = _PRONOUN_OF[word]
        return options[0]

    def _called(self, word: str, names: Iterable[str]) -> list[str]:
        """Return those of the performers that a pronoun could stand for."""
        return [name for name in names if self.roster.pronouns[name] in (None, _PRONOUN_OF[word])]

    def other_than(self, word: str, performer: str) -> str | None:
        """Return who "him" or "her" is, in a clause of `performer`. None if it is nobody on the stage."""
        for names in (self.mentioned, self.roster.nearest):
            options = self._called(word, (name for name in names if name != performer))
            if len(options) > 1:
                raise self._unclear(word, options)
            if options:
                return options[0]
        return None

    def owner(self, determiner: str, performer: str) -> str | None:
        """Whose object a possessive says that it is. None for any other determiner, and for a lone performer."""
        if (name := self.roster.performer(determiner)) is not None:
            return name
        if len(self.roster.nearest) == 1 or determiner not in ("his", "her", "their", "your"):
            return None
        if determiner in _PRONOUN_OF and not self._called(determiner, [performer]):
            other = self.other_than(determiner, performer)
            return performer if other is None else other
        return performer if self.roster.named or len(self.mentioned) > 1 or performer != self.roster.own else None

    def _unclear(self, word: str, options: list[str]) -> HandfulError:
        return HandfulError(
            f'"{word}" could be {listed(shortened([n or "the performer" for n in options]))}; use a name.'
        )
