"""Each step of a plan in words that say all of it, and that `step_list` reads back as just that step."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass

from .direction_phrases import direction_words, figure, length_words
from .manners import PACES
from .nouns import kind_of_name
from .plan import ACTIONS, PAIRED, Plan, Step, Weight
from .words import word_set

BULLET = "\u2022"  # opens each entry of a list of steps
UNNAMED_PROP, UNNAMED_PERFORMER = "the prop", "the performer"
ONE_HANDED, LOOPED = "with one hand", "on a loop"
KIND_WORDS = {"wineglass": "a wine glass", "fryingpan": "a frying pan", "gamecontroller": "a game controller"}
KIND_WORDS |= {"lightbulb": "a light bulb", "axe": "an axe"}
KIND_WORDS |= {kind: kind for kind in ("food", "scissors", "pliers", "binoculars", "eyeglasses", "headphones")}


@dataclass(frozen=True)
class Form:
    """How an action is worded with its prop."""

    action: str
    before: str  # the prop
    after: str = ""
    on_joint: bool = False
    back: bool = False


_DONE_WITH = word_set("toast hammer drill chop peel cook stir write screw brush call play cut stab sweep")
_IRREGULAR = (
    Form("put_down", "put", " back", back=True),
    Form("put_down", "put", " down"),
    Form("offhand", "pass", " to the other hand"),
    Form("idle", "hold", " in place"),
    Form("bring_back", "bring", " back to its starting pose"),
    Form("invert", "turn", " upside down"),
    Form("close", "put the cap back on"),
    Form("close", "close", on_joint=True),
    Form("open", "uncap"),
    Form("open", "open", on_joint=True),
    Form("let_go", "let go of"),
    Form("drink", "drink from"),
    Form("wear", "put on"),
    Form("see", "look through"),
    Form("photograph", "take a picture with"),
    Form("switch_on", "switch on"),
    Form("feel", "touch"),
    Form("point", "point at"),
    *(Form(action, f"{action} on") for action in ("knock", "lean", "type")),
    *(Form(action, f"{action} with") for action in sorted(_DONE_WITH)),
)
FORMS = (*_IRREGULAR, *(Form(action, action) for action in sorted(ACTIONS - {form.action for form in _IRREGULAR})))
# The preposition before each action's target. One that must end inside it has "into".
TARGET_WORDS = {
    **dict.fromkeys(("put_down", "write", "squeeze"), "on"),
    **dict.fromkeys(("lift", "hold"), "over"),
    **dict.fromkeys(("pull", "push", "slide"), "to"),
    **dict.fromkeys(("hammer", "chop", "toss", "throw", "aim", "fire", "swing", "stab"), "at"),
    "pour": "into",
    "pass": "towards",
    "stir": "in",
    "clink": "against",
    "drop": "onto",
    "cut": "through",
}
_WAYS = {"left": "to the left", "right": "to the right", "nearer": "towards you"}
_SHARES = {0.5: "halfway", 1.0: "all the way"}
_PACE_WORDS = {
    pace: f"{degree}{adverb}"
    for manner, adverb in (("slow", "slowly"), ("fast", "quickly"))
    for pace, degree in zip(PACES[manner], ("a bit ", "", "very "))
}


def travel_words(step: Step) -> list[str]:
    """Return the words for which way and how far a step's prop goes."""
    words = [_WAYS.get(step.direction, step.direction)] if step.direction else []
    if step.share is not None and step.action == "flip":
        words.insert(0, "on" if step.share else "off")
    elif step.share is not None:
        percent = f"{figure(100 * step.share)}%"
        share = f"to {percent} open" if step.action in ("open", "close") else f"{percent} of the way"
        words.append(share if (step.action, step.share) == ("close", 1) else _SHARES.get(step.share, share))
    if step.degrees:
        words.append(f"by {figure(step.degrees)} degrees")
    if step.metres:
        words.append(f"by {figure(100 * step.metres)} cm")
    return words


def _thing(name: str, piece: str | None) -> str:
    return f"the {piece} of {name or UNNAMED_PROP}" if piece else name or UNNAMED_PROP


def _about(name: str, kind: str | None, weight: Weight | None) -> str:
    """Return what is said of a prop beside its name: " (a cup, 3 kg)"."""
    facts = [KIND_WORDS.get(kind, f"a {kind}")] if kind and kind != kind_of_name(name) else []
    facts += [] if weight is None else [weight if isinstance(weight, str) else f"{figure(weight)} kg"]
    return f" ({', '.join(facts)})" if facts else ""


def _head(step: Step, prop: str) -> str:
    """Return a step's verb with its objects."""
    form = next(
        form
        for form in FORMS
        if (form.action, form.on_joint) == (step.action, step.on_joint)
        and form.back == (step.back and step.action == "put_down")
    )
    text = "" if step.text is None else " " + json.dumps(step.text, ensure_ascii=False)
    verb, _, particle = form.before.partition(" ")
    head = f"{verb}{text} {particle}".strip() + f" {prop}"
    head += "" if step.target is not None and form.after == " down" else form.after
    if step.target is not None:
        head += f" {'into' if step.into else TARGET_WORDS[step.action]} {_thing(step.target, step.target_piece)}"
    return head if step.recipient is None else f"{head} to {step.recipient or UNNAMED_PERFORMER}"


def _tail(step: Step, fps: float) -> str:
    """Return the words for how a step is done, each with the space or the comma before it."""
    travel, words = travel_words(step), []
    if step.hand:
        hand = "both hands" if step.hand == "both" else f"the {step.hand} hand"
        words.append(f"{'from' if step.action == 'offhand' else 'with'} {hand}")
    opens_plainly = bool(travel or words) and step.action != "offhand"
    words = [*travel, *words, *[f"by the {step.part}"] * bool(step.part)]
    if step.count:
        words.append({1: "once", 2: "twice"}.get(step.count, f"{step.count} times"))
    if step.seconds:
        words.append(f"for {length_words(step.seconds, fps)}")
    opens_plainly |= bool(words) and step.action != "offhand"
    if step.pace != 1:
        words.append(_PACE_WORDS.get(step.pace, f"at {figure(step.pace)} times the speed"))
    tail = "".join(f", {word}" for word in (*words, *direction_words(step, fps)))
    return tail[1:] if opens_plainly else tail


def step_words(plan: Plan) -> tuple[str, ...]:
    """Return one clause for each step: "pour Teapot into Cup with the right hand, slowly".

    A clause names its objects, and its performer if the plan has several, so it means the same wherever it stands in
    `joined_prompt`. It leaves out the step's cues, its `within` and its seed.
    """
    has_people = any(step.performer is not None or step.recipient is not None for step in plan.steps)
    weights, clauses = dict(plan.weights), []
    for step in plan.steps:
        name = plan.prop_name if step.prop is None else step.prop
        kind = plan.kind if step.prop is None else plan.kinds.get(step.prop)
        prop = _thing(name, step.piece) + _about(name, kind, weights.pop(step.prop, None))
        performer = (plan.performer_name if step.performer is None else step.performer) * has_people
        opening = "meanwhile " * step.together + f"{performer}: " * bool(performer)
        clauses.append(opening + _head(step, prop) + _tail(step, plan.fps))
    if plan.one_handed:
        free = (n for n, step in enumerate(plan.steps) if not (step.hand or step.is_helped or step.action in PAIRED))
        clauses[next(free, 0)] += f", {ONE_HANDED}"
    if plan.loop:
        clauses[-1] += f", {LOOPED}"
    return tuple(clauses)


def joined_prompt(words: Sequence[str]) -> str:
    """Return the prompt that lists some steps. Each entry is one of `step_words`, or else any prompt."""
    return " ".join(f"{BULLET} {entry.strip()}" for entry in words if entry.strip())
