"""What a prompt asks for."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from .words import word_set

Hand = Literal["right", "left", "both"]
Weight = float | Literal["light", "heavy", "very heavy"]  # a number is in kilograms
Way = Literal["up", "down", "left", "right", "away", "nearer", "clockwise", "anticlockwise"]
Manner = Literal["tired", "angry", "careful", "casual", "nervous", "drunk"]
Quarter = Literal["left", "right", "above", "below", "front", "behind"]  # "front" faces the performer
Height = Literal["waist", "chest", "shoulder", "eyes", "overhead"]
Digit = Literal["thumb", "index", "middle", "ring", "pinky"]
# A beat of a step, or one of its ends.
Moment = Literal["start", "reach", "contact", "lift", "arrive", "regrip", "land", "release", "end"]
OPPOSITE: dict[str | None, Hand] = {"left": "right", "right": "left"}

HANDLED = word_set(
    "lift hold grab put_down let_go pass offhand inspect drink toast pour shake open eat hammer click drill wear chop "
    "peel cook stir write screw brush call see photograph browse play switch_on clean clink"
)
JOINTED = word_set("open close pull push slide turn")
TOUCHES = word_set("press flip tap knock type pat wipe lean point feel")
THROWS = word_set("toss throw")
FLIGHTS = THROWS | word_set("drop catch")
WIELDED = word_set("cut squeeze fire aim swing stab sweep")
MOVES = word_set("move tilt rotate invert")  # of a prop in the hand, by a distance or an angle
LOOPING = word_set("idle bring_back")  # which keep a held prop where it is, and take it back to where it began
ACTIONS = HANDLED | MOVES | LOOPING | JOINTED | TOUCHES | FLIGHTS | WIELDED
PARTS = word_set("handle rim stem cap spout blade head body top bottom")
NAMED_GRIPS = word_set("fist fingertips pinch tripod key hook pen palm overhand underhand reverse")
TRAINED_KINDS = word_set(  # those that the motion model has seen
    "mug cup wineglass bowl bottle can jar teapot pitcher fryingpan hammer axe knife screwdriver drill scissors pen "
    "spoon toothbrush tool flashlight lightbulb camera binoculars eyeglasses headphones phone gamecontroller mouse "
    "food ball box book"
)
KINDS = TRAINED_KINDS | word_set("pistol rifle sword bat torch broom pliers keyboard")
PAIRED = word_set("wear see photograph browse play")  # both hands hold the prop
HELPED = word_set("open clean")  # one hand holds the prop, and the other does the work


@dataclass(frozen=True)
class Cue:
    """The time that a prompt or a note gives to a moment of a step, in one of three ways."""

    moment: Moment
    frame: int | None = None  # of the scene
    seconds: float | None = None  # from the clip's first frame
    delay: float | None = None  # seconds from where it is now. Only a note has one


@dataclass(frozen=True)
class Step:
    action: str  # a key of plan.actions.ACTIONS
    hand: Hand | None = None  # that does the action
    part: str | None = None  # where to hold: a key of Parts.regions
    pace: float = 1.0  # above 1 is faster
    count: int | None = None  # strokes or repeats
    seconds: float | None = None  # "hold it for three seconds"
    target: str | None = None  # the name of an object, which may be another step's prop or the selected one
    prop: str | None = None  # the name of the object that is handled; None for the selected prop
    performer: str | None = None  # the name of who does it; None for the stage's performer
    recipient: str | None = None  # the name of the performer who takes a prop that is passed
    share: float | None = None  # of a joint's range: from shut for open, close and flip, or else of the way to go
    degrees: float | None = None  # by which to turn
    metres: float | None = None  # by which to slide or push
    direction: Way | None = None  # as the performer sees it
    text: str | None = None  # that is typed
    piece: str | None = None  # the words for a moving piece of the prop that has no such name: "left door"
    target_piece: str | None = None  # likewise for the target
    together: bool = False  # at the same time as the step before, which has another prop
    manners: tuple[tuple[Manner, float], ...] = ()  # each with its amount: 0.5 is "a bit", 1 the plain word, 1.5 "very"
    pause: float = 0.0  # seconds of waiting before it
    hesitation: float = 0.0  # an amount, as for a manner
    looks: bool = True  # False for "without looking"
    grip: str | None = None  # one of NAMED_GRIPS
    quarter: Quarter | None = None  # of the prop, from which the hand comes to it, as the performer sees it
    fingers: tuple[tuple[Digit, Literal["out", "curled"]], ...] = ()  # digits that stay off the prop
    offset: tuple[float, float, float] = (0.0, 0.0, 0.0)  # metres left, forward and up from where it usually happens
    height: Height | None = None  # of the body, at which it happens
    digit: Digit | None = None  # that presses, taps or points
    within: float | None = field(default=None, compare=False)  # seconds that all of it takes: "in two seconds"
    cues: tuple[Cue, ...] = field(default=(), compare=False)
    seed: int = field(default=0, compare=False)  # of its own motion, beside the clip's seed
    back: bool = field(default=False, compare=False)  # the prop must go down where it stood, and nowhere else
    into: bool = field(default=False, compare=False)  # what is put down, thrown or dropped must end inside the target
    on_joint: bool = field(default=False, compare=False)  # "open" or "close" is of a hinge or a slide, and of no cap
    number: int = field(default=0, compare=False)  # of the prompt's step that the planner made this one from

    @property
    def is_helped(self) -> bool:
        """Whether one hand holds the prop while the other does the work."""
        return self.action in HELPED and not self.on_joint

    @property
    def holder(self) -> Hand | None:
        """The hand that holds the prop: "unscrew the cap with your left hand" has it in the right."""
        return OPPOSITE.get(self.hand, self.hand) if self.is_helped else self.hand


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...]
    kind: str | None = None  # what sort of thing the selected prop is, where the prompt or its name says
    one_handed: bool = False  # the prompt asks for one hand, and may not say which
    kinds: dict[str, str | None] = field(default_factory=dict)  # as `kind`, for the other props by name
    # What None stands for in a step, so that the plan can be described.
    prop_name: str = field(default="", compare=False)
    performer_name: str = field(default="", compare=False)
    weights: dict[str | None, Weight] = field(default_factory=dict)  # that the prompt gives, by `Step.prop`
    loop: bool = False  # the prompt asks for one
    fps: float = field(default=24.0, compare=False)  # at which its frames were read, so that it can be put in words
