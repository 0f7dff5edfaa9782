"""Which phrases of a clause stand for the prop, and whether a noun could mean the selected one."""

from __future__ import annotations

from ..errors import HandfulError
from .encoder import embed
from .examples import known_noun
from .lexicon import is_a
from .names import Names, alike
from .nouns import NON_OBJECTS, noun_of_name, telling_words, trait_of
from .phrases import Parse, Phrase
from .plan import FLIGHTS, KINDS, TOUCHES
from .senses import TOOLS
from .sorts import listed_sorts
from .targets import is_destination
from .words import same_noun, word_set

CARRYING = word_set("lift hold grab reach put_down let_go pass offhand shake")
WIELDING = word_set(
    "swing wield use bring drive work fire discharge thrust plunge squeeze clamp clench ram"
)  # whose object is the tool
SAME_THING = 0.6  # the cosine between two nouns that people use for one object, such as "gun" and "pistol"
PLAIN_NAME_WORDS = 2  # a name of no more words says plainly what its object is
_CONTAINERS = TOOLS["pour"]
_NARROW = KINDS - {"tool"}  # the kinds that say what a thing is
_LOOSE_TRAITS = ({"device"}, {"paper"})  # the traits whose nouns are loosely used for each other

# The prepositions that bring in the prop, for the actions that are done with it to something else.
_ROLES = {
    "pour": ("from", "off"),
    "tilt": ("from",),
    "drink": ("from",),
    "see": ("through",),
    "cook": ("in",),
    "type": ("on", "into", "in", "at"),
    **dict.fromkeys(("call", "talk", "browse", "scroll", "play"), ("on", "into")),
}


def _is_poured_from(phrase: Phrase, parse: Parse) -> bool:
    """Return whether the object of "pour" or "drink" is the vessel, and not what is in it or a measure of that."""
    if phrase.preposition or phrase.article == "a" or phrase.category == "food" or parse.governed_by("from"):
        return False
    return phrase.category in KINDS - {"ball"} or not phrase.words[-1].endswith("s")


def _tool_phrases(parse: Parse, phrases: list[Phrase], sense: str, names: Names) -> list[Phrase]:
    """Return the prop's phrases for an action in which it is the tool: "chop the onion with the knife"."""

    def is_tool(phrase: Phrase) -> bool:
        if phrase.preposition in ("with", "using"):
            return phrase.category != "food"
        if sense in ("pour", "drink") and not phrase.preposition:
            return _is_poured_from(phrase, parse)
        if sense in ("fire", "swing", "stab", "squeeze") and not phrase.preposition:
            if any(other.is_object or other.category == "it" for other in parse.governed_by("with", "using")):
                return False
            return parse.verb in WIELDING or (sense == "fire" and phrase.category in TOOLS[sense])
        if phrase.preposition in _ROLES.get(sense, ()):
            return phrase.preposition in ("from", "through") or phrase.category in KINDS - {"food"} | {"thing"}
        return phrase.category in TOOLS[sense] and phrase.preposition in ("", "of") and phrase.article != "a"

    named = [
        p for p in phrases if not p.is_idiom and p.category != "it" and names.is_prop(p.words) and p.article != "a"
    ]
    tools = [p for p in phrases if p in named or (p.is_object and p.category != "table" and is_tool(p))]
    if not tools and not (names.prop_kind or parse.governed_by("of")):  # "pour a teapot", but not "pour a cup of tea"
        tools = [p for p in phrases if p.is_object and p.category in TOOLS[sense] and not p.preposition]
    pronouns = [phrase for phrase in phrases if phrase.category == "it"]
    roles = [phrase for phrase in pronouns if phrase.preposition in ("with", "using", *_ROLES.get(sense, ()))]
    return [*tools, *roles] or pronouns[:1]


def prop_phrases(parse: Parse, sense: str, names: Names) -> tuple[Phrase, ...]:
    """Return the phrases that must stand for the prop."""
    phrases = [
        p
        for p in parse.phrases
        if p.words and p.preposition not in ("like", "as") and not is_destination(parse, p, sense)
    ]
    if sense in TOOLS:
        return tuple(_tool_phrases(parse, phrases, sense, names))
    things = [p for p in phrases if not p.is_idiom and (p.category != "person" or names.is_prop(p.words))]
    things = [p for p in things if not p.preposition or p.category == "it" or p.is_object or names.is_prop(p.words)]
    used = [phrase for phrase in things if phrase.preposition in ("with", "using")]
    if used and sense in ("eat", "consume"):  # "eat it with the spoon"
        return tuple(used)
    direct = [phrase for phrase in things if not phrase.preposition]
    if sense == "turn":  # "turn it two turns"
        direct = [phrase for phrase in direct if phrase.category != "gesture"]
    held = [
        p for p in used if sense not in ("clean", "wipe") or p.category in KINDS or names.is_prop(p.words)
    ]  # a cloth is only mimed
    is_touched = sense in TOUCHES | {"reach"}
    others = [
        p
        for p in things
        if p.preposition and p.preposition != "for" and p not in used and (p.category != "table" or is_touched)
    ]
    if sense in FLIGHTS | {"aim"}:
        others = [phrase for phrase in others if phrase.preposition == "of"]
    elif sense == "switch_on":  # "shine it at the wall"
        others = [phrase for phrase in others if phrase.category in KINDS | {"it"} or names.is_prop(phrase.words)]
    elif sense == "reach":
        others += [phrase for phrase in things if phrase.preposition == "for"]
    elif sense in CARRYING:
        others = [phrase for phrase in others if phrase.preposition not in ("to", "towards", "over", "above")]
    return (*direct, *held) or tuple(others[:1])


def _could_be_one(noun: str, category: str | None, other_noun: str, other_category: str | None) -> bool:
    """Return whether two nouns, each with its category, could be words for one object."""
    traits = {trait_of([noun]), trait_of([other_noun])}
    if "valve" in listed_sorts([noun]) & listed_sorts([other_noun]):
        return True
    if same_noun(noun, other_noun) or other_noun.endswith(noun) or "shape" in traits or traits in _LOOSE_TRAITS:
        return True
    if (is_a(noun, other_noun) and other_category not in _NARROW) or (
        is_a(other_noun, noun) and category not in _NARROW
    ):
        return True
    if "liquid" in (category, other_category):  # "pick up the beer"
        return {category, other_category} <= _CONTAINERS | {"liquid", "thing", "food", None}
    if other_category in _CONTAINERS | {"food"} and category is None:  # slang for it, or the name of a drink
        return True
    if category in _NARROW and other_category in _NARROW:
        is_packed = "food" in (category, other_category) and {category, other_category} <= _CONTAINERS | {
            "food"
        }  # "open the pickles"
        return (
            is_packed
            or alike(category, other_category)
            or ("pot" in (noun, other_noun) and {category, other_category} <= _CONTAINERS)
        )
    if {category, other_category} & NON_OBJECTS:
        return False
    return float(embed(noun) @ embed(other_noun)) >= SAME_THING


def could_be_selected(mention: Phrase, names: Names) -> bool:
    """Return whether a noun that is not in the selected prop's name could still stand for it."""
    words = mention.words
    noun, category = noun_of_name(names.prop)
    own = telling_words(names.prop)
    is_plain_name = category in KINDS or (known_noun(noun) is not None and len(own) <= PLAIN_NAME_WORDS)
    if (mention.category in KINDS and not is_plain_name) or "".join(own[-2:]) == words[-1]:
        noun = ""  # the prompt's noun gives the kind: "the jar" of "scan_folic_acid"
    is_prefix = any(word[:-3].startswith(words[-1]) for word in own)  # a key is no keyring
    if names.contradicts([word for word in words if not word.isdecimal()], names.prop):
        return False
    if is_prefix and mention.category == "thing":
        return False
    return not noun or _could_be_one(words[-1], mention.category, noun, category)


def not_in_scene(mention: Phrase, names: Names) -> HandfulError:
    """Return the error for a noun that fits neither the selected prop nor any other object."""
    if names.others:
        return names.missing(mention.words)
    return HandfulError(
        f'The prompt names "{names.spoken(mention.words)}", but the selected prop is "{names.prop}"; '
        'select that object, or say "it".'
    )


def check_single(mention: Phrase) -> None:
    """Refuse a phrase that speaks of any number of objects: "everything", "each mug"."""
    is_plural = mention.words[-1].endswith(("s", "them")) and mention.determiner in ("all", "both", "several")
    if is_plural or mention.determiner in ("each", "every") or mention.words in (("everything",), ("both",)):
        raise HandfulError(f'Handful cannot tell which objects "{" ".join(mention.all_words)}" are; name each one.')


def check_same_object(first: Phrase, mention: Phrase, names: Names) -> None:
    """Refuse two nouns that cannot both stand for the selected prop, since the scene lacks one of their objects."""
    strangers = [phrase for phrase in (mention, first) if not names.is_prop(phrase.words)]
    same_food = first.category == mention.category == "food" and not same_noun(first.words[-1], mention.words[-1])
    if not strangers or first is mention:
        return
    if same_food or not _could_be_one(first.words[-1], first.category, mention.words[-1], mention.category):
        raise names.missing(strangers[0].words)
