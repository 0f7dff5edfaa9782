"""A clause as a verb and its phrases, and its gist: the same clause with "it" for whatever the prop is called."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .examples import examples, known_noun, known_verb, set_phrase
from .modifiers import NUMBERS
from .names import Names
from .nouns import WORDING, noun_sort, telling_words
from .plan import KINDS
from .words import (
    DEFINITE,
    DETERMINERS,
    FUNCTION_WORDS,
    PARTICLES,
    POSSESSIVES,
    PREPOSITIONS,
    PRONOUNS,
    STATES,
    word_set,
)

# Whatever these verbs take is the prop, even if its noun has other uses: "pick up the light", "hold the cap".
HANDLING = word_set("pick lift grab hold raise grasp grip carry inspect examine pass offhand shake put place set")
GENERIC = word_set("object thing prop item model mesh selection")
AMOUNTS = word_set("pair piece slice bit set bunch lot stick chunk couple kind sort")
PLACES = word_set("on onto in into inside over above at to towards under below beneath underneath behind beside near")
_PEOPLE = word_set("me him her us you someone somebody everyone")


@dataclass(frozen=True)
class Phrase:
    link: str  # a preposition, or nothing for a direct object. A particle is a link without words.
    determiner: str = ""
    words: tuple[str, ...] = ()
    sort: str | None = None  # "it", "wording", or a sort of noun

    @property
    def is_object(self) -> bool:
        """Whether it could be something in the scene."""
        return bool(self.words) and self.sort not in WORDING | {"it", "wording", "person", "liquid"}


@dataclass(frozen=True)
class Parse:
    verb: str
    phrases: tuple[Phrase, ...]

    def linked(self, *links: str) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase.words and phrase.link in links]


def _is_number(word: str) -> bool:
    return word in NUMBERS or word.lstrip("-").replace(".", "").isdecimal()


def _noun_end(verb: str, words: tuple[str, ...], start: int, determined: bool) -> int:
    """Where the noun phrase that begins at `start` ends."""
    end = start
    while end < len(words):
        word, following = words[end], words[end + 1] if end + 1 < len(words) else "."
        describes = word in STATES - {"about"} and following not in FUNCTION_WORDS and following != "."
        describes = describes and (determined and not (end > start and known_noun(words[end - 1])))
        if word == "unmoved" or (word in FUNCTION_WORDS and not describes and not (determined and end == start)):
            break
        end += 1
        if (
            set_phrase(verb, word)
            and known_noun(word) in WORDING
            and (known_noun(following) in KINDS or following[0] == "@")
            and not known_noun(f"{word} {following}")
        ):
            break  # "take a picture camera"
        if end == start + 1 and not determined and word in _PEOPLE:
            break
    return end


def _chunks(verb: str, words: tuple[str, ...]) -> list[Phrase]:
    phrases: list[Phrase] = []
    link, index = "", 0
    while index < len(words):
        word, following = words[index], words[index + 1] if index + 1 < len(words) else ""
        alone = word in PRONOUNS | {"her", "some"} and (
            word not in DETERMINERS
            or not following
            or following in FUNCTION_WORDS - STATES
            or following in ("still", "steady", "open")
        )
        if alone:
            person = word == "her" or (word == "them" and (link == "to" or following in DETERMINERS) and verb != "give")
            phrases.append(Phrase(link, "", (word,), "person" if person else "wording" if word == "some" else "it"))
            link, index = "", index + 1
        elif word in PREPOSITIONS | PARTICLES | STATES | {"and", "unmoved"}:
            if link:
                phrases.append(Phrase(link))
            particle = index == 0 and (
                word in ("off", "out", "over", "on", "in")
                and f"{verb} it {word}" in examples("actions")
                and f"{verb} {word} it" not in examples("actions")
            )
            link = word if word in PREPOSITIONS | {"and"} and not particle else ""
            if not link:
                phrases.append(Phrase(word))
            index += 1
        else:
            start = index
            while start + 1 < len(words) and (
                words[start] in DETERMINERS or (start == index and _is_number(words[start]))
            ):
                start += 1 + (
                    words[start] in ("all", "some", "both") and words[start + 1] == "of" and start + 2 < len(words)
                )
            end = max(_noun_end(verb, words, start, determined=start > index), start + 1)
            determiner = next((other for other in reversed(words[index:start]) if other != "of"), "")
            if words[end - 1] in AMOUNTS and words[end : end + 1] == ("of",) and end + 1 < len(words):
                words = (*words[: end - 1], *words[end + 1 :])
                continue
            phrases.append(Phrase(link, determiner, words[start:end]))
            link, index = "", end
    return phrases + [Phrase(link)] * bool(link)


def _sort(verb: str, phrase: Phrase, names: Names) -> str | None:
    noun = phrase.words[-1]
    if marked := next(filter(None, map(names.marked, phrase.words)), None):
        sort = names.prop_kind if marked == names.prop else noun_sort(telling_words(marked))
        return sort if sort in KINDS | {"table", "person"} else "thing"
    if noun in ("it", "them") or (
        noun in GENERIC and len(phrase.words) <= 2 and (len(phrase.words) == 1 or not known_noun(phrase.words[0]))
    ):
        return "it"
    sort = noun_sort([word for word in phrase.words if not _is_number(word)] or phrase.words)
    determiners = set_phrase(verb, noun)
    determiner = _plain(phrase.determiner)
    if determiners and known_noun(" ".join(phrase.words[-2:])) in (None, known_noun(noun)):
        if known_noun(noun) in KINDS or (sort == "liquid" and determiner == "a"):
            if determiner in determiners - {"the", "some"} and sort != "food" and (determiner or noun == "glasses"):
                return "wording"  # "raise a glass"
        elif sort not in ("liquid", "person", "table") and not (phrase.link in PLACES and sort == "thing"):
            if not (names.is_prop(phrase.words) and determiner == "the"):
                return "wording"
    direct = not phrase.link and sort != "person"
    if sort not in KINDS | {"instrument"} and (
        (direct and names.is_prop(phrase.words))
        or (direct and verb in HANDLING and (determiner == "the" or verb == "pick") and sort != "liquid")
    ):
        return "thing"
    return "thing" if verb == "pick" and not phrase.link and sort == "person" else sort


def parse_clause(words: tuple[str, ...], names: Names) -> Parse:
    verb = known_verb(words[0]) or words[0]
    phrases = _chunks(verb, words[1:])
    return Parse(verb, tuple(replace(p, sort=_sort(verb, p, names)) if p.words and not p.sort else p for p in phrases))


def _plain(determiner: str) -> str:
    if determiner in POSSESSIVES - {"its"}:
        return "your"
    if determiner in DEFINITE:
        return "the"
    return determiner if determiner in ("", "some", "all", "every") else "a"


def _wording(phrase: Phrase, verb: str) -> str:
    """A noun phrase as the examples would word it."""
    determiner, noun = _plain(phrase.determiner), phrase.words[-1]
    if phrase.sort == "person":
        return "someone"
    if phrase.sort == "liquid":
        return "it" if verb in HANDLING - {"shake", "put"} else "the tea"
    if phrase.words[-2:] == ("other", "hand"):
        return "the other hand"
    if phrase.sort in WORDING | {"wording"} or (phrase.sort is None and determiner in ("", "a", "your")):
        return f"{'your' if phrase.sort == 'body' and determiner == 'the' else determiner} {noun}".strip()
    if verb == "play" and not phrase.link and phrase.sort in ("instrument", "ball"):
        return "the guitar" if phrase.sort == "instrument" else "tennis"
    if phrase.sort == "food" and verb not in HANDLING and (determiner not in ("the", "your") or noun.endswith("s")):
        return "some food"
    return "it"


def gist(parse: Parse) -> str:
    """What is left of a clause when only its action matters: "pour out the old teapot" is "pour it out"."""
    direct = [_wording(phrase, parse.verb) for phrase in parse.linked("")]
    if len(direct) > 1 and direct[0] == "it" and direct[1] in ("it", "the tea"):
        direct = ["it", "to someone"] if parse.verb in ("give", "hand", "pass", "offer") else ["it"]
    elif len(direct) > 1:
        direct = [words for words in direct if words != "it"] + ["it"] * ("someone" in direct and "it" in direct)
    rest: list[str] = []
    has_object = bool(direct)
    for phrase in parse.phrases:
        if not phrase.link or phrase.link in ("and", "like", "unmoved"):
            continue
        if not phrase.words:
            rest += [phrase.link] * (phrase.link not in rest)
            continue
        words = _wording(phrase, parse.verb)
        link = "with" if phrase.link == "using" else phrase.link
        if link == "of":
            if rest[-1:] == ["out"] and not has_object:
                rest.append("of it")
            elif phrase.sort == "body" or known_noun(phrase.words[-1]) == "body":
                rest.append(f"of {words}")
        elif link in ("with", "in", "at") and phrase.sort == "gesture" and words not in ("a toast",):
            continue  # "with short strokes"
        elif words == "it" and has_object:
            if (
                link not in ("with", "as", "for", "by")
                and (link != "from" or direct == ["it"])
                and not any("something" in other for other in rest)
            ):
                rest.append(f"{link} something")
        else:
            rest.append(f"{link} {words}")
            has_object = has_object or words == "it"
    if not has_object and examples("actions").get(bare := " ".join([parse.verb, *rest])) == "unable":
        return bare  # "sit down" is not "sit it down"
    return " ".join([parse.verb, *(direct or ["it"] * (not has_object)), *rest])
