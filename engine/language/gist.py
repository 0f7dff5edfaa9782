"""What is left of a clause when only its action matters: "pour out the old teapot" is "pour it out".

With the prop's noun gone, "juggle the hammer" cannot be drawn towards hammering.
"""

from __future__ import annotations

from .examples import examples, known_noun
from .nouns import WORDING
from .phrases import HANDLING, Parse, Phrase

_GIVING = ("give", "hand", "pass", "offer")
_PLAYED = {"instrument": "the guitar", "ball": "tennis"}


def _wording(phrase: Phrase, verb: str) -> str:
    """A noun phrase as the examples would word it."""
    article, noun = phrase.article, phrase.words[-1]
    if phrase.sort == "person":
        return "someone"
    if phrase.sort == "liquid":
        return "it" if verb in HANDLING - {"shake", "put"} else "the tea"
    if phrase.words[-2:] == ("other", "hand"):
        return "the other hand"
    if phrase.sort in WORDING | {"idiom"} or (phrase.sort is None and article in ("", "a", "your")):
        return f"{'your' if article == 'the' and known_noun(noun) == 'body' else article} {noun}".strip()
    if verb == "play" and not phrase.link and phrase.sort in _PLAYED:
        return _PLAYED[phrase.sort]
    if phrase.sort == "food" and verb not in HANDLING and (article not in ("the", "your") or noun.endswith("s")):
        return "some food"
    return "it"


def _direct_objects(parse: Parse) -> list[str]:
    objects = [_wording(phrase, parse.verb) for phrase in parse.linked("")]
    if len(objects) < 2:
        return objects
    if objects[0] == "it" and objects[1] in ("it", "the tea"):
        return ["it", "to someone"] if parse.verb in _GIVING else ["it"]
    return [words for words in objects if words != "it"] + ["it"] * ("someone" in objects and "it" in objects)


def _says_the_action(gesture: str) -> bool:
    """Whether a gesture settles what is done, as "in a gulp" does and "in a smooth motion" does not."""
    return gesture == "a toast" or examples("actions").get(f"take {gesture}") in ("drink", "eat")


def gist(parse: Parse) -> str:
    direct = _direct_objects(parse)
    rest: list[str] = []
    has_object = bool(direct)
    for phrase in parse.phrases:
        link = "with" if phrase.link == "using" else phrase.link
        if link in ("", "and", "like", "unmoved"):
            continue
        words = _wording(phrase, parse.verb) if phrase.words else ""
        if link == "of":
            if words.startswith("your") or (rest[-1:] == ["out"] and not has_object):
                rest.append(f"of {words}")
        elif link in ("with", "in", "at") and phrase.sort == "gesture" and not _says_the_action(words):
            continue  # "with short strokes"
        elif words == "it" and has_object:
            idle = link in ("with", "as", "for", "by") or (link == "from" and direct != ["it"])
            if not idle and not any(other.endswith("something") for other in rest):
                rest.append(f"{link} something")
        else:
            rest.append(f"{link} {words}".strip())
            has_object = has_object or words == "it"
    bare = " ".join([parse.verb, *rest])
    if not has_object and examples("actions").get(bare) == "unable":
        return bare  # "sit down" is not "sit it down"
    return " ".join([parse.verb, *(direct or ["it"] * (not has_object)), *rest])
