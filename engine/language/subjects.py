"""Who a prompt says is acting. There is one performer, so all its subjects must be the same person."""

from __future__ import annotations

from itertools import pairwise

from ..errors import HandfulError
from .examples import examples, known_noun, known_verb
from .lexicon import is_adjective, noun_class, rarity
from .names import Names
from .nouns import telling_words
from .plan import ACTIONS
from .words import CONNECTIVES, DETERMINERS, FUNCTION_WORDS, listed, word_set

_PRONOUNS = word_set("he she they")
_SPEAKERS = word_set("i me we us you")
_PLAIN = word_set(
    "old young tall short little main lead best thirsty hungry male female"
)  # what says nothing about how they move
SOMEONE = "she"  # stands in for every subject, and leads in to the verb


def _is_third_person(words: list[str]) -> bool:
    """Whether words begin with a verb such as "picks", perhaps after an adverb."""
    verb = next((word for word in words[:2] if word not in examples("manners")), "")
    return verb in ("is", "should") or (verb.endswith("s") and known_verb(verb) not in (None, verb))


def _is_person(word: str, after: list[str], names: Names) -> bool:
    if word in _SPEAKERS or word in FUNCTION_WORDS or after[:1] == ["of"]:
        return False
    if word in _PRONOUNS or (known_noun(word) == "person" and not known_verb(word)):
        return True
    if names.is_prop([word]) or not _is_third_person(after):
        return False
    if word == "cook" or known_noun(word) or known_verb(word):
        return word == "cook" or known_noun(word) == "person"
    is_agent = word.endswith(("er", "or", "ist")) and word not in names.words
    is_common = rarity(word) is not None and (noun_class(word) or is_adjective(word) or word.endswith("ly"))
    return is_agent or noun_class(word) == "person" or (word.isalpha() and not is_common)


def _subject_end(words: list[str], start: int, names: Names) -> int | None:
    """Where a subject that begins at `start` ends. None if none begins there."""
    index = start + (words[start] in DETERMINERS)
    while index < len(words) and words[index] in _PLAIN:
        index += 1
    return index + 1 if index < len(words) and _is_person(words[index], words[index + 1 :], names) else None


def _check_is_not_prop(words: list[str], names: Names) -> None:
    """Refuse a clause in which the prop is the subject: "the phone rings"."""
    noun, *after = words[words[0] in DETERMINERS :] or [""]
    acts = (
        after and after[0] not in ("is", "should") and _is_third_person(after) and not known_noun(f"{noun} {after[0]}")
    )
    is_prop = names.is_prop([noun]) or (names.prop_kind and known_noun(noun) == names.prop_kind)
    if acts and is_prop and (words[0] in DETERMINERS or noun not in ACTIONS):
        raise HandfulError(
            f'Handful animates hands, and not what a prop does by itself: "{names.spoken([noun, after[0]])}".'
        )


def _check_owners(words: list[str], names: Names) -> None:
    """Refuse an order such as "hold it to her ear" where the scene has someone else whose ear that could be."""
    owned = [pair for pair in pairwise(words) if pair[0] in ("his", "her") and known_noun(pair[1]) == "body"]
    if not owned or _is_third_person(words) or owned[0][1].startswith("hand"):
        return
    for name in names.others:
        if known_noun("".join(telling_words(name)[-1:])) == "person":
            raise HandfulError(
                f'A clip has one performer, and "{" ".join(owned[0])}" could be "{name}"\'s; say "your".'
            )


def take_subjects(words: list[str], names: Names) -> list[str]:
    """The words with each subject as SOMEONE. Raises HandfulError if they are not all one person."""
    plain: list[str] = []
    subjects: list[str] = []
    index = 0
    while index < len(words):
        opens = not plain or plain[-1] in CONNECTIVES or words[index] in _PRONOUNS
        end = _subject_end(words, index, names) if opens else None
        if opens:
            _check_is_not_prop(words[index:], names)
        if end is None or (plain and not any(map(known_verb, words[end : end + 3]))):
            plain.append(words[index])
            index += 1
            continue
        # "After a sip he passes it on" has two clauses.
        is_run_on = bool(plain) and plain[0] in ("before", "after") and CONNECTIVES.isdisjoint(plain[1:])
        plain += [","] * is_run_on + [SOMEONE]
        subjects.append(words[end - 1])
        index = end
    if not subjects:
        _check_owners(words, names)
    people = list(dict.fromkeys(subjects))
    for group in ([word for word in people if word in _PRONOUNS], [word for word in people if word not in _PRONOUNS]):
        if len(group) > 1:
            named = listed([f'"{word}"' for word in group], "and")
            raise HandfulError(f"A clip has one performer, so give {named} a prompt each.")
    return plain
