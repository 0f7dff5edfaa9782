"""Which phrase of a clause is the prop, which is where to hold it, and which is another object."""

from __future__ import annotations

from dataclasses import replace

from ..errors import HandfulError
from .classifier import classify
from .examples import examples, known_noun
from .names import Names, alike
from .nouns import noun_sort
from .phrases import PLACES, Parse, Phrase
from .plan import KINDS, PARTS
from .senses import TOOLS
from .words import listed, noun_forms, same_noun, word_set

LEAST_PART_SCORE = 0.5
GRIPPING = word_set("pick lift grab hold raise grasp grip take clutch seize clasp pinch carry support cradle wrap cup")
CARRYING = word_set("lift hold grab reach put_down let_go pass offhand inspect shake toast")
_BESIDE = word_set("under below beneath underneath behind beside near between against by")
_FROM_A_SIDE = {"above": "top", "below": "bottom", "underneath": "bottom", "beneath": "bottom"}


def _known_part(words: tuple[str, ...]) -> str | None:
    parts = examples("parts")
    return next((parts[f] for text in (" ".join(words[-2:]), words[-1]) for f in noun_forms(text) if f in parts), None)


def _part_named(phrase: Phrase, names: Names) -> str:
    part = _known_part(phrase.words) or classify("parts", phrase.words[-1], LEAST_PART_SCORE)
    if part not in PARTS:
        choices = listed(sorted(PARTS))
        raise HandfulError(f'Handful cannot find the "{names.spoken(phrase.words)}" of a prop, only its {choices}.')
    return part


def take_part(parse: Parse, names: Names) -> tuple[str | None, Parse]:
    """Where the prop is held, and the clause without that phrase."""
    phrases = list(parse.phrases)
    gripping = parse.verb in GRIPPING
    for index, phrase in enumerate(phrases):
        before, after = phrases[:index], phrases[index + 1 :]
        owned = bool(after) and after[0].link == "of" and bool(after[0].words)
        if not phrase.words:
            if gripping and phrase.link in _FROM_A_SIDE and before and before[-1] == Phrase("from"):
                return _FROM_A_SIDE[phrase.link], replace(parse, phrases=(*before[:-1], *after))
            continue
        part = _known_part(phrase.words) if phrase.determiner not in ("your", "my", "his", "her") else None
        is_part = part in PARTS and (
            phrase.determiner == "its" or not (phrase.sort in KINDS or names.other(phrase.words))
        )
        if phrase.link in ("by", "via"):
            if not is_part and (phrase.sort in ("person", "table") or names.other(phrase.words)):
                continue
            owner = [replace(after[0], link="")] if owned and not any(p.words and not p.link for p in before) else []
            return _part_named(phrase, names), replace(parse, phrases=(*before, *owner, *after[owned:]))
        if not is_part:
            continue
        has_object = any(other.words and not other.link for other in before) or parse.verb not in GRIPPING
        if (
            phrase.link in ("at", "from", "around", "round", "on", "near", "with", "using", "in", "under")
            and has_object
        ):
            if gripping or (part in ("handle", "stem") and phrase.link != "in"):
                return part, replace(parse, phrases=(*before, *after[owned:]))
        elif gripping and phrase.link in ("", "of", "onto", "on", "around") and phrase.sort != "wording":
            if part == "cap" and any(other.link == "off" for other in phrases):
                continue
            if owned:  # "grab the handle of the mug"
                return part, replace(parse, phrases=(*before, replace(after[0], link=phrase.link), *after[1:]))
            sort = noun_sort(phrase.words[:-1]) if len(phrase.words) > 1 else None
            if sort in KINDS and not names.is_prop(phrase.words):  # "grab the mug's handle"
                return part, replace(
                    parse, phrases=(*before, replace(phrase, words=phrase.words[:-1], sort=sort), *after)
                )
            if not names.is_prop(phrase.words) and (
                phrase.determiner == "its"
                or (
                    len(phrase.words) == 1
                    and (part in ("handle", "rim", "stem", "spout") or names.prop_kind)
                    and phrase.words[0] in PARTS
                )
            ):
                return part, replace(parse, phrases=(*before, Phrase(phrase.link, "", ("it",), "it"), *after))
    return None, parse


def _is_destination(parse: Parse, phrase: Phrase, sense: str) -> bool:
    if sense in ("pour", "tilt") and parse.verb in ("fill", "refill", "top", "water"):
        return not phrase.link
    return sense in ("pour", "tilt", "put_down", "let_go") and phrase.link in PLACES


def prop_phrase(parse: Parse, sense: str, names: Names) -> Phrase | None:
    """The phrase that stands for the prop, if any does."""
    phrases = [
        p for p in parse.phrases if p.words and not _is_destination(parse, p, sense) and p.link not in ("like", "as")
    ]
    if sense in TOOLS:
        phrases = [p for p in phrases if p.link != "of" or sense in ("drink", "pour")]
        phrases = [
            p
            for p in phrases
            if not (
                sense == "pour"
                and not p.link
                and p.determiner in ("a", "another")
                and (names.prop_kind or len(phrases) > 1)
            )
        ]
        objects = [p for p in phrases if p.is_object and p.sort != "table"]
        tools = [
            p
            for p in objects
            if p.link in ("with", "using", "through", "from")
            and (p.link in ("with", "using") or p.sort in TOOLS[sense])
        ]
        named = [p for p in objects if names.is_prop(p.words)]
        suited = [p for p in objects if p.sort in TOOLS[sense] and not (names.prop_kind and names.other(p.words))]
        if sense in ("cook", "stir", "drink", "pour", "play", "call"):  # "cook it with butter"
            tools = [p for p in tools if p.sort != "food"]
        return next(iter([p for p in tools if p in named or p in suited] + named + suited + tools), None) or next(
            (p for p in phrases if p.sort == "it"), None
        )
    if sense == "eat" and (cutlery := [p for p in parse.linked("with", "using", "from") if p.is_object]):
        return cutlery[0]
    things = [p for p in phrases if (p.is_object and not (p.sort == "table" and p.link)) or p.sort == "it"]
    if any(not p.link for p in things):
        direct = [p for p in things if not p.link]
        chosen = direct[-1] if sense == "pass" else direct[0]
        instrument = next((p for p in things if p.link in ("with", "using") and names.is_prop(p.words)), None)
        return instrument if instrument and sense not in CARRYING else chosen
    return next((p for p in things if p.link != "to" or sense in ("to_ear", "reach")), None)


def kind_of(phrase: Phrase, names: Names) -> str | None:
    """The kind that a mention gives the prop. The name wins where it says more: "the glass" of a "Wine Glass"."""
    if names.prop_kind and names.is_prop(phrase.words) and (len(phrase.words) == 1 or phrase.sort not in KINDS):
        return names.prop_kind
    return phrase.sort if phrase.sort in KINDS else None


def _second_prop(words: tuple[str, ...], names: Names) -> HandfulError:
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
    return first.sort not in ("food", "tool") and first.sort in KINDS and alike(first.sort, second.sort)


def check_one_prop(mentions: list[Phrase], names: Names) -> None:
    """Refuse a prompt that handles anything but the selected prop."""
    nouns = [mention for mention in mentions if mention.sort != "it"]
    for mention in nouns:
        if not names.is_prop(mention.words):
            if (other := names.other(mention.words)) and not (
                alike(mention.sort, names.prop_kind) and mention.words[-1][0] != "@"
            ):
                raise _second_prop((other,), names)
            named_late = mentions[0].sort == "it" and names.prop_kind and mention.sort in KINDS
            if named_late and not alike(mention.sort, names.prop_kind):
                raise _second_prop(mention.words, names)
        if mention is not nouns[0] and not _same_thing(nouns[0], mention, names):
            raise _second_prop(
                (nouns[0] if names.is_prop(mention.words) and not names.is_prop(nouns[0].words) else mention).words,
                names,
            )


def check_phrases(parse: Parse, sense: str, prop: Phrase | None, names: Names) -> None:
    """Refuse a clause with a phrase that its action would have to ignore."""
    for phrase in parse.linked("with", "using"):
        if phrase.sort == "body" and not set(noun_forms(phrase.words[-1])) & {
            "hand",
            "finger",
            "fingertip",
            "thumb",
            "palm",
            "fist",
            "wrist",
            "eye",
            "arm",
        }:
            raise HandfulError(f"Handful animates hands only, so it cannot use the {names.spoken(phrase.words)}.")
        if sense in CARRYING - {"toast", "inspect"} and phrase is not prop and phrase.sort in KINDS - {"food"}:
            raise _second_prop(phrase.words, names)
    if sense not in TOOLS:
        for phrase in parse.linked("and"):
            if phrase.is_object and (
                phrase.determiner or prop is None or not set(parse.phrases[-1].words[1:]) or prop.sort in KINDS
            ):
                raise _second_prop(phrase.words, names)
        if prop and prop.words[-1].endswith("s") and (prop.determiner in ("both", "two", "three", "2", "3", "several")):
            raise HandfulError("A clip moves only the selected prop, so give each object a prompt of its own.")
    if sense in CARRYING:
        for phrase in parse.linked("behind", "between", "under", "on", "onto", "in", "into"):
            if phrase.sort == "body" and not set(noun_forms(phrase.words[-1])) & {"hand", "finger", "palm", "fist"}:
                raise HandfulError(f"Handful cannot bring a prop {phrase.link} the {names.spoken(phrase.words)}.")


def find_target(parse: Parse, action: str, prop: Phrase | None, names: Names) -> str | None:
    """The object that an action is aimed at. Only a place to pour or put something has to be in the scene."""
    others = [p for p in parse.phrases if p.words and p is not prop and p.sort != "it"]
    if action in ("pour", "put_down"):
        for phrase in others:
            if action == "put_down" and phrase.link in _BESIDE and phrase.is_object:
                raise HandfulError(f"Handful can put a prop on another object, but not {phrase.link} it.")
        places = [p for p in others if _is_destination(parse, p, action)]
        places.sort(key=lambda phrase: phrase.link not in ("", "into", "onto", "to"))
        for place in places:
            if target := names.other(place.words, place.sort):
                return target
            vague = place.sort in ("table", "person", "idea", "gesture", "liquid") or (
                place.sort in ("detail", "wording")
                and known_noun(place.words[-1]) in ("detail", "idea", "body", "gesture")
            )
            if not vague and not (not place.link and (parse.verb == "water" or names.is_prop(place.words))):
                raise names.missing(place.words)
        return None
    if action in TOOLS or action in ("pass", "switch_on", "toast"):
        aimed = [p for p in others if p.link not in ("with", "using", "from", "like", "as", "off")]
    else:
        aimed = [
            p for p in others if p.link in ("over", "above", "to", "towards") and action in ("hold", "lift", "shake")
        ]
    aimed = [
        p
        for p in aimed
        if p.sort not in ("table", "liquid", "gesture", "body", "idea", "detail") and not names.is_prop(p.words)
    ]
    return next(filter(None, (names.other(phrase.words) for phrase in aimed)), None)
