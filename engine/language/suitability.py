"""Whether a wording means its action for this prop: a jar is opened by twisting its cap, and a door is not."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import HandfulError
from .describe import action_name
from .examples import known_noun
from .names import Names, alike
from .nouns import is_furniture, noun_of_name, trait_of
from .phrases import Phrase
from .plan import FLIGHTS, JOINTED, KINDS, TOUCHES, Step
from .semantics import Meaning, unable
from .senses import GUNS, SWUNG, TOOLS, VESSELS, resolve
from .sorts import FIXTURE, name_sorts
from .targets import CANNOT_BE_FILLED
from .words import word_set

_CAPPED, _HINGED = "bottle jar can pen teapot capped", "fixture hinged box book scissors pliers"
# The kinds, traits and sorts of prop that an action suits. An action that is not here suits any that can be carried.
SUITS = {
    action: TOOLS.get(action, frozenset()) | word_set(more)
    for action, more in {
        "drink": "capped",
        "toast": f"{VESSELS} jar pitcher",
        "pour": "capped thing",
        "open": f"{_CAPPED} {_HINGED}",
        "close": f"{_CAPPED} {_HINGED}",
        "turn": "furniture control",
        "flip": "toggle",
        "type": "qwerty",
        "squeeze": "sprung",
        "aim": f"{GUNS} {SWUNG} knife device",
        "swing": "fryingpan",
        "eat": "food spoon stirrer",
        "wear": "eyeglasses headphones",
        "switch_on": "flashlight torch camera phone drill gamecontroller toothbrush device",
        "hammer": "striker",
        "stir": "stirrer pen knife",
        "write": "stirrer",
        "screw": "threaded",
        "brush": "stirrer",
        **dict.fromkeys(("call", "photograph", "browse", "play", "click"), "device"),
        **dict.fromkeys(("drill", "chop", "peel", "cook", "see", "fire", "stab", "sweep"), ""),
    }.items()
} | {"cut": word_set("scissors")}
_ONLY_AS_SUITED = {  # the actions that make no sense with a stand-in, and all that each can do
    "open": "opens what has a cap, a hinge or a slide",
    "close": "closes what has a cap, a hinge or a slide",
    "turn": "turns what is on a hinge, such as a knob",
    "flip": "flips switches",
    "type": "types on keyboards",
    "cut": "snips with scissors",
    "squeeze": "squeezes what has handles or a trigger, such as pliers",
    "fire": "fires pistols and rifles",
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
_UNCAPPING = word_set(
    "uncap uncork unseal unstopper unscrew screw remove take detach unlid decap undo untwist put place pry prise lever"
)
_SWINGING = word_set(
    "hit strike swing whack bash smash wallop clobber smack take give cut slash hack slice cleave chop"
)
_WORKING_A_GADGET = word_set("press type aim slide")  # verbs that mean another action for a phone or a flashlight
_CARRYING_OFF = word_set("pick hoist")


@dataclass(frozen=True)
class Identity:
    """What the prompt or the object's name says that the prop is. All are empty for a name such as "Cube"."""

    noun: str = ""
    kind: str | None = None
    trait: str | None = None  # a heading of examples/traits.txt
    sorts: frozenset[str] = frozenset()  # headings of examples/sorts.txt

    @property
    def is_unfamiliar(self) -> bool:
        """Whether it is a thing that no example tells of, so that only its shape can say if it has a joint."""
        return bool(self.noun) and not (self.kind or self.trait or self.sorts or known_noun(self.noun))

    @property
    def classes(self) -> set[str | None]:
        return {self.kind, self.trait, *self.sorts}


def identify(mentions: list[Phrase], names: Names) -> Identity:
    """Return the prop's kind.

    The prompt's noun says what the prop is, unless the name says more: "the glass" of a "Wine Glass".
    """
    sorts = names.sorts(names.prop)
    if names.prop in names.pieces:
        return Identity(names.prop.split()[-1], None, "fixture", sorts)
    noun, category = noun_of_name(names.prop)
    noun = "" if category == "liquid" else noun  # "Juice" comes in any vessel
    by_name = Identity(noun, names.prop_kind, trait_of(noun.split()), sorts)
    found = []
    for mention in mentions:
        words = names.spelled(mention.words)
        if (
            names.prop_kind
            and names.is_prop(mention.words)
            and (len(mention.words) == 1 or mention.category not in KINDS)
        ) or (words[-1] in ("gun", "torch") and alike(names.prop_kind, mention.category)):
            found.append(by_name)
        elif mention.category == "food" and names.prop_kind in ("jar", "can", "bottle", "box", "bowl"):
            found.append(by_name)  # "open the pickles"
        elif mention.category not in (None, "it", "liquid") and words[-1][0] != "@" and trait_of(words) != "shape":
            kind = mention.category if mention.category in KINDS else names.prop_kind
            said = name_sorts(" ".join(words))
            found.append(Identity(words[-1], kind, trait_of(words) or by_name.trait, sorts | said))
    return next((identity for identity in (*found, by_name) if identity.kind), next(iter(found), by_name))


def suitability(sense: str, prop: Identity) -> int:
    """Return how well a wording suits a prop: 2 if it does, 1 if the prop could be anything, and 0 if it does not."""
    action = resolve(sense, prop.kind)
    if action is None:
        return 0
    if action not in SUITS:
        return 2
    if prop.kind or prop.classes & SUITS[action]:
        return 2 * bool(prop.classes & SUITS[action])
    return int(not prop.noun or "thing" in SUITS[action])


def could_be_done(step: Step, prop: Identity) -> bool:
    """Return whether a step that is taken at its word is what its verb means for its prop."""
    if step.on_joint and not prop.classes.isdisjoint(_CAPPED.split()):
        return False
    if step.action in _WORKING_A_GADGET and resolve(step.action, prop.kind) != step.action:
        return False
    if "dial" in prop.sorts and step.action == "turn" and step.direction in ("up", "down"):  # which is clockwise or not
        return False
    is_known = bool(prop.kind) and step.action in _ONLY_AS_SUITED and step.action != "turn"
    return not is_known or not prop.classes.isdisjoint(SUITS[step.action])


def check_can_be_handled(meaning: Meaning, prop: Identity, name: str) -> None:
    """Refuse to pick up an object that is not selected where the wording may leave it standing: "wipe the table"."""
    action = resolve(meaning.sense, prop.kind)
    is_scenery = not prop.kind and (prop.trait in ("fixture", "out of the way") or is_furniture(prop.noun))
    is_examined = meaning.parse.verb in ("inspect", "examine") or Phrase("over") in meaning.parse.phrases
    is_in_passing = action == "clean" or (action == "inspect" and not is_examined)
    if any(phrase.determiner == "some" for phrase in meaning.props) and action not in ("eat", "drink", "pour"):
        raise HandfulError(f'Handful handles whole objects, so it cannot "{meaning.text}".')
    is_left_standing = action in JOINTED | TOUCHES | {"grab", "let_go"} or (meaning.sense == "turn" and is_scenery)
    is_left_standing |= action == "hold" and FIXTURE in prop.sorts and is_scenery
    if not is_left_standing and (is_scenery or (is_in_passing and not prop.kind)):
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


def works_a_joint(meaning: Meaning, prop: Identity) -> bool:
    """Return whether to open or close a prop is to move it on a hinge or a slide, and not to twist a cap."""
    if prop.is_unfamiliar:
        return meaning.parse.verb not in _UNCAPPING
    if prop.noun or prop.sorts:
        return not prop.classes.isdisjoint(_HINGED.split()) and prop.classes.isdisjoint(_CAPPED.split())
    return meaning.clause.modifiers.extent is not None or meaning.clause.modifiers.side is not None


def _substitute(meaning: Meaning, action: str, prop: Identity) -> str | None:
    """Return the action that a wording means for this prop in place of its usual one. None if it means neither."""
    verb = meaning.parse.verb
    is_some = any(phrase.determiner == "some" for phrase in meaning.props)  # "drop some oil in the pan"
    if (action in JOINTED and "limp" in prop.sorts) or (action in FLIGHTS and is_some):
        return None
    if prop.trait == "device" and not prop.kind:
        return {"type": "browse", "press": "switch_on"}.get(action, action)
    if meaning.sense == "use" and "burning" in prop.sorts:
        return "aim"
    if action == "photograph" and prop.kind in GUNS.split() and verb in ("fire", "pop"):  # "fire off a shot"
        return "fire"
    if action == "chop" and verb in ("slash", "swipe", "attack"):
        return "swing"
    if action == "chop" and prop.kind == "scissors" and verb in ("cut", "make", "do", "give"):
        return "cut"
    if action == "swing" or (action in ("hammer", "chop") and prop.kind in ("sword", "bat")):
        is_blow = verb in _SWINGING or meaning.sense in ("use", "swing")
        return "swing" if is_blow else None if action == "swing" else action
    is_uncapping = verb in _UNCAPPING and not meaning.parse.has("up", "down")
    if action in ("open", "close") and is_uncapping and works_a_joint(meaning, prop):
        return None  # "take the lid off the box"
    return action


def suited_action(meaning: Meaning, action: str, prop: Identity, is_unclear: bool) -> str:
    """Return the action, or the one that takes its place for this prop.

    Raises HandfulError if the wording means another. `is_unclear` says that an earlier clause named something else,
    which "it" could now stand for.
    """
    verb = meaning.parse.verb
    if (meant := _substitute(meaning, action, prop)) is None:
        raise unable(meaning.text)
    action = meant
    if (
        prop.trait == "fixture"
        and not prop.kind
        and action not in JOINTED | TOUCHES | {"grab", "let_go", "put_down"}
        and verb not in _CARRYING_OFF
    ):
        if action == "hold":
            return "grab"
        raise HandfulError(
            f'Handful cannot "{meaning.text}", since the {prop.noun} stays in its place; '
            'try "open", "pull", "turn", "press" or "grab".'
        )
    if action == "pour" and _is_served(meaning, prop):
        raise HandfulError(CANNOT_BE_FILLED)
    is_named = any(phrase.category != "it" for phrase in meaning.props)
    if meaning.sense == "use":
        return action
    if action not in SUITS or not prop.noun or (prop.classes | {prop.kind or "thing"}) & SUITS[action]:
        return action
    if prop.is_unfamiliar and action in JOINTED and verb not in _UNCAPPING:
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
