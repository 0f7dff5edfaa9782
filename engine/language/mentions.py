"""Which phrase of a clause is the prop, and whether every clause means the same one."""

from __future__ import annotations

from ..errors import HandfulError
from .names import Names, alike
from .phrases import Parse, Phrase
from .plan import KINDS
from .senses import TOOLS
from .targets import is_destination
from .verbs import Words
from .words import noun_forms, same_noun, word_set

CARRYING = word_set("lift hold grab reach put_down let_go pass offhand shake")
_HAND = word_set("hand finger fingertip forefinger thumb pinky palm fist wrist arm")


def _tool(phrases: list[Phrase], sense: str, names: Names) -> Phrase | None:
    """The prop of an action that is done with it to something else: "chop the onion with the knife"."""
    if sense == "pour" and (names.prop_kind or len(phrases) > 1):  # "pour a cup of tea"
        phrases = [phrase for phrase in phrases if phrase.link or phrase.article != "a"]
    objects = [p for p in phrases if p.is_object and p.sort != "table" and (p.link != "of" or sense == "drink")]
    named = [phrase for phrase in objects if names.is_prop(phrase.words)]
    suited = [p for p in objects if p.sort in TOOLS[sense] and (p.link == "from" or not names.other(p.words))]
    used = [phrase for phrase in objects if phrase.link in ("with", "using") and phrase.sort != "food"]
    likeliest = [p for p in named + suited if p.link in ("with", "using", "through", "from")]
    pronouns = [phrase for phrase in phrases if phrase.sort == "it"]
    return next(iter(likeliest + named + suited + used + pronouns), None)


def prop_phrase(parse: Parse, sense: str, names: Names) -> Phrase | None:
    """The phrase that stands for the prop, if any does."""
    phrases = [
        p for p in parse.phrases if p.words and p.link not in ("like", "as") and not is_destination(parse, p, sense)
    ]
    if sense in TOOLS:
        return _tool(phrases, sense, names)
    things = [p for p in phrases if p.sort == "it" or (p.is_object and not (p.sort == "table" and p.link))]
    used = [phrase for phrase in things if phrase.link in ("with", "using")]
    if sense not in CARRYING and used and (sense == "eat" or names.is_prop(used[0].words)):
        return used[0]  # "eat it with the spoon", "wipe the plate with the sponge"
    if direct := [phrase for phrase in things if not phrase.link]:
        return direct[-1] if sense == "pass" else direct[0]
    if sense in ("switch_on", "aim", "inspect", "look"):  # "shine it at the wall", "check for cracks"
        things = [
            phrase for phrase in things if phrase.link != "for" and (phrase.sort in KINDS or sense != "switch_on")
        ]
    return next((phrase for phrase in things if phrase.link != "to" or sense in ("to_ear", "reach")), None)


def kind_of(mention: Phrase, names: Names) -> str | None:
    """The kind that a mention gives the prop. The name wins where it says more: "the glass" of a "Wine Glass"."""
    if names.prop_kind and names.is_prop(mention.words) and (len(mention.words) == 1 or mention.sort not in KINDS):
        return names.prop_kind
    return mention.sort if mention.sort in KINDS else None


def _second_prop(words: Words, names: Names) -> HandfulError:
    return HandfulError(
        f'A clip moves only the selected prop, so select "{names.spoken(words)}" and give it a prompt of its own.'
    )


def _same_thing(first: Phrase, second: Phrase, names: Names) -> bool:
    if second.determiner == "another" or {"other", "second"} & set(second.words[:-1]) - set(first.words):
        return False
    if names.is_prop(first.words) and names.is_prop(second.words):
        return True
    if any(same_noun(second.words[-1], word) for word in first.words):
        return True
    return first.sort in KINDS - {"food", "tool"} and alike(first.sort, second.sort)


def check_one_prop(mentions: list[Phrase], names: Names) -> None:
    """Refuse a prompt that handles anything but the selected prop."""
    nouns = [mention for mention in mentions if mention.sort != "it"]
    strangers = [mention for mention in nouns if not names.is_prop(mention.words)]
    for mention in strangers:
        could_be_prop = alike(mention.sort, names.prop_kind) and not names.marked(mention.words[-1])
        if not could_be_prop and (other := names.other(mention.words)):
            raise _second_prop((other,), names)
        if not could_be_prop and mentions[0].sort == "it" and names.prop_kind and mention.sort in KINDS:
            raise _second_prop(mention.words, names)
    for mention in nouns[1:]:
        if not _same_thing(nouns[0], mention, names):
            raise _second_prop((mention if mention in strangers or not strangers else strangers[0]).words, names)


def check_phrases(parse: Parse, sense: str, prop: Phrase | None, names: Names) -> None:
    """Refuse a clause with a phrase that its action would have to ignore."""
    places = ("behind", "between", "under", "on", "onto", "in", "into") if sense in CARRYING else ()
    for phrase in parse.linked("with", "using", *places):
        if phrase.sort == "body" and (_HAND | {"eye"}).isdisjoint(noun_forms(phrase.words[-1])):
            raise HandfulError(f"Handful animates hands only, so it cannot use the {names.spoken(phrase.words)}.")
    if sense in TOOLS:
        return
    for phrase in parse.linked("with", "using"):
        if sense in CARRYING and phrase is not prop and phrase.sort in KINDS - {"food"}:
            raise _second_prop(phrase.words, names)
    for phrase in parse.linked("and"):
        one_name = not phrase.determiner and prop and prop.sort not in KINDS and len(phrase.words) > 1
        if phrase.is_object and not one_name:  # "the salt and pepper shaker" is one
            raise _second_prop(phrase.words, names)
    several = prop and prop.article in ("a", "all") and prop.determiner not in ("a", "an", "another", "one", "1")
    if prop and ((several and prop.words[-1].endswith("s")) or prop.words == ("everything",)):
        raise HandfulError("A clip moves only the selected prop, so give each object a prompt of its own.")
