"""Whether a wording means its action for this prop: a jar is opened by twisting its cap, and a door is not."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import HandfulError
from .describe import action_name
from .names import Names
from .nouns import is_furniture, noun_of_name, trait_of
from .phrases import Phrase
from .plan import KINDS
from .semantics import Meaning
from .senses import TOOLS, VESSELS, resolve
from .targets import CANNOT_BE_FILLED
from .words import word_set

# The kinds and traits of prop that an action suits. An action that is not here suits any prop that can be carried.
SUITS = {
    action: TOOLS.get(action, frozenset()) | word_set(more)
    for action, more in {
        "drink": "capped",
        "toast": f"{VESSELS} jar pitcher",
        "pour": "capped thing",
        "open": "bottle jar can pen teapot capped",
        "eat": "food spoon stirrer",
        "wear": "eyeglasses headphones",
        "switch_on": "flashlight camera phone drill gamecontroller toothbrush device",
        "hammer": "striker",
        "stir": "stirrer pen knife",
        "write": "stirrer",
        "screw": "threaded",
        "brush": "stirrer",
        **dict.fromkeys(("call", "photograph", "browse", "play", "click"), "device"),
        **dict.fromkeys(("drill", "chop", "peel", "cook", "see"), ""),
    }.items()
}
_ONLY_AS_SUITED = {  # the actions that make no sense with a stand-in, and all that each can do
    "open": "opens things by twisting off a cap",
    "wear": "puts on glasses and headphones",
    "switch_on": "switches on what is held in the hand, such as a torch",
    "call": "makes calls on a phone",
    "play": "plays with a game controller",
    "browse": "types and scrolls on what is held in the hands, such as a phone",
}
_PLAIN_VERBS = {  # which leave no doubt, whatever the prop is
    "drink": word_set("drink sip"),
    "eat": word_set("eat bite nibble chew gnaw munch chomp"),
    "pour": word_set("pour"),
    "open": word_set("uncap uncork unscrew"),
}
_STAND_IN_PREPOSITIONS = {"drink": "from", "pour": "from", "eat": "from", "see": "through"}
_NEVER_DONE_TO_KINDS = word_set("hammer drill write")  # so that the bare verb can only mean with a mug or a bottle
_CARRYING_OFF = word_set("pick hoist")


@dataclass(frozen=True)
class Identity:
    """What the prompt or the object's name says that the prop is. All are empty for a name such as "Cube"."""

    noun: str = ""
    kind: str | None = None
    trait: str | None = None  # a heading of examples/traits.txt


def identify(mentions: list[Phrase], names: Names) -> Identity:
    """Return the prop's kind.

    The prompt's noun says what the prop is, unless the name says more: "the glass" of a "Wine Glass".
    """
    noun, category = noun_of_name(names.prop)
    noun = "" if category == "liquid" else noun  # "Juice" comes in any vessel
    by_name = Identity(noun, names.prop_kind, trait_of(noun.split()))
    found = []
    for mention in mentions:
        words = names.spelled(mention.words)
        if (
            names.prop_kind
            and names.is_prop(mention.words)
            and (len(mention.words) == 1 or mention.category not in KINDS)
        ):
            found.append(by_name)
        elif mention.category == "food" and names.prop_kind in ("jar", "can", "bottle", "box", "bowl"):
            found.append(by_name)  # "open the pickles"
        elif mention.category not in (None, "it", "liquid") and trait_of(words) != "shape":
            kind = mention.category if mention.category in KINDS else names.prop_kind
            found.append(Identity(words[-1], kind, trait_of(words) or by_name.trait))
    return next((identity for identity in (*found, by_name) if identity.kind), next(iter(found), by_name))


def suitability(sense: str, prop: Identity) -> int:
    """Return how well a wording suits a prop: 2 if it does, 1 if the prop could be anything, and 0 if it does not."""
    action = resolve(sense, prop.kind)
    if action is None:
        return 0
    if action not in SUITS:
        return 2
    if prop.kind or prop.trait in SUITS[action]:
        return 2 * bool({prop.kind, prop.trait} & SUITS[action])
    return int(not prop.noun or "thing" in SUITS[action])


def check_can_be_handled(meaning: Meaning, prop: Identity, name: str) -> None:
    """Refuse to pick up an object that is not selected where the wording may leave it standing: "wipe the table"."""
    action = resolve(meaning.sense, prop.kind)
    is_scenery = not prop.kind and (prop.trait in ("fixture", "out of the way") or is_furniture(prop.noun))
    is_examined = meaning.parse.verb in ("inspect", "examine") or Phrase("over") in meaning.parse.phrases
    is_in_passing = action == "clean" or (action == "inspect" and not is_examined)
    if any(phrase.determiner == "some" for phrase in meaning.props) and action not in ("eat", "drink", "pour"):
        raise HandfulError(f'Handful handles whole objects, so it cannot "{meaning.text}".')
    if (is_scenery and action not in ("grab", "let_go")) or (is_in_passing and not prop.kind):
        raise HandfulError(f'Handful would pick up "{name}" to "{meaning.text}"; select it if that is meant.')


def _is_stand_in(meaning: Meaning, action: str) -> bool:
    """Return whether the clause says that the action is done with the prop: "hammer with it", "drink from it"."""
    return any(phrase.preposition in ("with", "using", _STAND_IN_PREPOSITIONS.get(action)) for phrase in meaning.props)


def _is_served(meaning: Meaning, prop: Identity) -> bool:
    """Return whether a cup is what gets filled, as it is by "pour him a drink"."""
    is_drink = any(phrase.article == "a" or phrase.category == "person" for phrase in meaning.parse.governed_by(""))
    return (
        prop.kind in ("mug", "cup", "wineglass")
        and is_drink
        and not meaning.props
        and not meaning.parse.has("into", "in")
    )


def suited_action(meaning: Meaning, action: str, prop: Identity, is_unclear: bool) -> str:
    """Return the action, or the one that takes its place for this prop.

    Raises HandfulError if the wording means another. `is_unclear` says that an earlier clause named something else,
    which "it" could now stand for.
    """
    verb = meaning.parse.verb
    if (
        prop.trait == "fixture"
        and not prop.kind
        and action not in ("grab", "let_go", "put_down")
        and verb not in _CARRYING_OFF
    ):
        if action == "hold":
            return "grab"
        raise HandfulError(
            f'Handful cannot work the {prop.noun} or any other moving part; "grab it" takes hold of it, '
            'and "pick it up" carries it off.'
        )
    if action == "pour" and _is_served(meaning, prop):
        raise HandfulError(CANNOT_BE_FILLED)
    is_named = any(phrase.category != "it" for phrase in meaning.props)
    if meaning.sense == "use":
        return action
    if action not in SUITS or not prop.noun or {prop.kind or "thing", prop.trait} & SUITS[action]:
        return action
    if verb in _PLAIN_VERBS.get(action, ()) and (is_named or (meaning.props and not is_unclear)):
        return action
    if (verb, meaning.parse.phrases) == (action, ()) and action in _NEVER_DONE_TO_KINDS and prop.kind:
        return action
    if action in _ONLY_AS_SUITED:
        does = _ONLY_AS_SUITED[action]
        raise HandfulError(f'Handful cannot do "{meaning.text}" with the {prop.noun}, since it only {does}.')
    if _is_stand_in(meaning, action) and (is_named or not is_unclear):
        return action
    how = _STAND_IN_PREPOSITIONS.get(action, "with")
    verb_for = action_name(action).removesuffix(" through")
    raise HandfulError(
        f'Handful cannot do "{meaning.text}" with the {prop.noun}; name what the hands should hold, '
        f'or say "{verb_for} {how} the {prop.noun}".'
    )
