"""The subjects of a prompt, each as the words that the clause grammar expects before a verb."""

from __future__ import annotations

from itertools import pairwise

from ..errors import HandfulError
from .examples import is_third_person, known_noun, known_verb
from .lexicon import is_adjective, noun_class, rarity
from .names import Names
from .nouns import telling_words
from .plan import ACTIONS
from .roster import CALLED_BY_SEX, is_first_name, usual_pronoun
from .tokens import TokenString
from .words import CONNECTIVES, DETERMINERS, FUNCTION_WORDS, MARK, PEOPLE, SUBJECT_PRONOUNS, listed, word_set

_SPEAKERS = word_set("i me we us you")
_HANDS = word_set("lh rh")
# Adjectives that say nothing about how a person moves.
_PLAIN = word_set("old young tall short little main lead best thirsty hungry male female")
_PERSON = f"(?:{'|'.join(PEOPLE)})"
_OPENING = rf"(?:(?<=^ )|{'|'.join(f'(?<= {word} )' for word in sorted(CONNECTIVES | {'have', 'let', 'make', 'as'}))})"
_MOST_SUBJECT_WORDS = 8  # that are read to tell whether a subject begins


def _is_person(word: str, after: list[str], names: Names) -> bool:
    if word[0] == MARK or word in _SPEAKERS | _HANDS or word in FUNCTION_WORDS or after[:1] == ["of"]:
        return False
    if word in SUBJECT_PRONOUNS or (known_noun(word) == "person" and not known_verb(word)):
        return True
    if names.is_prop([word]) or not is_third_person(after):
        return False
    if word == "cook" or known_noun(word) or known_verb(word):
        return word == "cook" or known_noun(word) == "person"
    is_agent = word.endswith(("er", "or", "ist")) and word not in names.words
    is_common = rarity(word) is not None and (noun_class(word) or is_adjective(word) or word.endswith("ly"))
    return is_agent or noun_class(word) == "person" or (word.isalpha() and not is_common)


def _subject_length(words: list[str], names: Names) -> int:
    """Return how many of the first words are a subject. 0 if they are none."""
    index = int(words[0] in DETERMINERS)
    while index < len(words) and words[index] in _PLAIN:
        index += 1
    return index + 1 if index < len(words) and _is_person(words[index], words[index + 1 :], names) else 0


def _check_is_not_prop(words: list[str], names: Names) -> None:
    """Refuse a clause in which an object is the subject: "the phone rings"."""
    noun, *after = words[words[0] in DETERMINERS :] or [""]
    acts = (
        after and after[0] not in ("is", "should") and is_third_person(after) and not known_noun(f"{noun} {after[0]}")
    )
    if not acts or not (words[0] in DETERMINERS or noun not in ACTIONS):
        return
    if names.is_prop([noun]) or (names.prop_kind and known_noun(noun) == names.prop_kind):
        raise HandfulError(
            f'Handful animates hands, and not what a prop does by itself: "{names.spoken([noun, after[0]])}".'
        )


def _check_is_active(words: list[str], names: Names) -> None:
    """Refuse "Ben is handed the can", which would be read as if he handed it over."""
    if len(words) > 2 and words[1] in ("is", "are", "was", "gets", "get") and not words[2].endswith("ing"):
        verb = known_verb(words[2])
        if verb not in (None, words[2]):
            raise HandfulError(f'Handful cannot act on "{names.spoken(words[:3])}"; say who does it, and then what.')


def _check_owners(words: list[str], names: Names) -> None:
    """Refuse an order such as "hold it to her ear" where the scene has someone else whose ear that could be."""
    owned = [pair for pair in pairwise(words) if pair[0] in ("his", "her") and known_noun(pair[1]) == "body"]
    if not owned or is_third_person(words) or owned[0][1].startswith("hand"):
        return
    for name in names.others:
        if known_noun("".join(telling_words(name)[-1:])) == "person":
            raise HandfulError(f'"{" ".join(owned[0])}" could be "{name}"\'s; say "your".')


def _join_groups(words: list[str]) -> list[str]:
    """Return the words with "Anna and Ben both" as two tokens in a row, and "Ben, who" as the start of a clause."""
    prompt = TokenString(words)
    prompt.cut(rf"({_PERSON}) (?:, )?who", r"\1 then \1")
    prompt.cut(
        rf"{_OPENING}(?:both )?{_PERSON}(?: (?:, and|,|and) {_PERSON})*(?: both| each(?! other))?(?: ,)?",
        lambda match: " ".join(word for word in match[0].split() if word in PEOPLE),
    )
    prompt.cut(r"they (?:both|each|all)", "they")
    prompt.cut(
        rf"{_OPENING}(?:both|each)(?: of them)? (\w+)",
        lambda match: f"they {match[1]}" if known_verb(match[1]) and not match[1].startswith("hand") else None,
    )
    return prompt.words


def _subject_word(noun: str, is_alone: bool, names: Names) -> str:
    """Return the pronoun or the token for a subject.

    One that names no performer is the stage's own, if it is the only one.
    """
    roster = names.roster
    if noun in SUBJECT_PRONOUNS or noun in PEOPLE:
        return noun
    pronoun = usual_pronoun(noun)
    if (
        len(roster.nearest) > 1 and pronoun and noun in CALLED_BY_SEX and pronoun in roster.pronouns.values()
    ):  # "the woman"
        return pronoun
    is_name = is_first_name(noun) or (known_noun(noun) != "person" and noun_class(noun) != "person" and noun != "cook")
    if roster.has_names and (is_name or not is_alone):
        raise roster.unknown(noun)
    return roster.token(roster.own)


def mark_subjects(words: list[str], names: Names) -> list[str]:
    """Return the words with each subject as a pronoun, or as one word of PEOPLE for each person."""
    is_alone = not names.roster.named
    words = _join_groups(words)
    marked: list[str] = []
    subjects: list[str] = []
    index = 0
    while index < len(words):
        ahead = words[index : index + _MOST_SUBJECT_WORDS]
        previous = next((word for word in reversed(marked) if word[0] != MARK), ",")
        opens = previous in CONNECTIVES or ahead[0] in SUBJECT_PRONOUNS
        length = _subject_length(ahead, names) if opens else 0
        if opens:
            _check_is_not_prop(ahead, names)
        if not length or (marked and not any(map(known_verb, ahead[length : length + 3]))):
            marked.append(ahead[0])
            index += 1
            continue
        _check_is_active(ahead[length - 1 :], names)
        # "After a sip he passes it on" has two clauses.
        is_run_on = bool(marked) and marked[0] in ("before", "after") and CONNECTIVES.isdisjoint(marked[1:])
        marked += [","] * is_run_on + [_subject_word(ahead[length - 1], is_alone, names)]
        subjects.append(ahead[length - 1])
        index += length
    if not subjects:
        _check_owners(words, names)
    _check_enough_performers(list(dict.fromkeys(subjects)), marked, names)
    return marked


def _check_enough_performers(subjects: list[str], words: list[str], names: Names) -> None:
    """Refuse two subjects that would have to be one performer: "the cook pours and the guest drinks"."""
    is_lone = len(names.roster.nearest) == 1
    pronouns = [word for word in subjects if word in SUBJECT_PRONOUNS and is_lone]
    nouns = [word for word in subjects if word not in SUBJECT_PRONOUNS and word not in PEOPLE]
    nouns = nouns if is_lone or SUBJECT_PRONOUNS.isdisjoint(words) else [n for n in nouns if n not in CALLED_BY_SEX]
    for group in (pronouns, nouns):
        if len(group) > 1:
            named = listed([f'"{word}"' for word in group], "and")
            raise HandfulError(f"Handful finds one performer for {named}; call each by the name of its armature.")
