"""A plan in words, so that the user can see how the prompt was read."""

from __future__ import annotations

import json

from .direction_phrases import direction_words, time_words
from .plan import Plan, Step
from .words import word_set

NAMES = {
    "offhand": "pass to the other hand",
    "see": "look through",
    "photograph": "take a picture",
    "wear": "put on",
    "feel": "touch",
    "idle": "hold in place",
    "invert": "turn upside down",
}
TARGET_PREPOSITIONS = {
    "put_down": "on",
    "pour": "into",
    "pass": "to",
    "stir": "in",
    "write": "on",
    "photograph": "of",
    "clink": "against",
    "drop": "onto",
    "cut": "through",
    "squeeze": "on",
}
# How an action is worded with its prop, where that does not simply follow it.
_WITH_PROP = {
    "drink": "{action} from {prop}",
    "let_go": "{action} of {prop}",
    "point": "{action} at {prop}",
    **dict.fromkeys(("knock", "lean", "type"), "{action} on {prop}"),
    "idle": "Hold {prop} in place",
    "invert": "Turn {prop} upside down",
    "bring_back": "Bring {prop} back",
    "offhand": "Pass {prop} to the other hand",
    **dict.fromkeys(
        word_set("toast hammer drill chop peel cook stir write screw brush call photograph play cut stab sweep"),
        "{action} with {prop}",
    ),
}
_WAYS = {"left": "to the left", "right": "to the right", "nearer": "towards the performer"}
_SHARES = {0.5: "halfway", 1.0: "all the way"}


def action_name(action: str) -> str:
    return NAMES.get(action, action.replace("_", " "))


def describe(plan: Plan) -> tuple[str, ...]:
    """Return one short line for each step: "Pour into Bowl, left hand, by the handle, slowly".

    Where a plan has other props than the selected one, or other performers than the stage's own, each line names them:
    "Meanwhile Ben: Pour Bottle into Glass".
    """
    has_props = any(step.prop is not None for step in plan.steps)
    has_people = any(step.performer is not None or step.recipient is not None for step in plan.steps)
    prop, performer = plan.prop_name or "the selected prop", plan.performer_name or "Performer"
    lines = [
        _line(step, (step.prop or prop) * has_props, (step.performer or performer) * has_people, plan.fps)
        for step in plan.steps
    ]
    for name, weight in plan.weights.items():  # on the first step with that prop
        first = [step.prop for step in plan.steps].index(name)
        lines[first] += f", {weight}" if isinstance(weight, str) else f", {round(weight, 3):g} kg"
    if plan.loop and lines:
        lines[-1] += ", on a loop"
    return tuple(lines)


def _travel(step: Step) -> list[str]:
    """Return the words for what a step types, and for which way and how far it goes."""
    words = [] if step.text is None else [json.dumps(step.text, ensure_ascii=False)]
    if step.direction:
        words.append(_WAYS.get(step.direction, step.direction))
    if step.share is not None and step.action == "flip":
        words.append("on" if step.share else "off")
    elif step.share is not None:
        share = f"to {step.share:.0%} open" if step.action in ("open", "close") else f"{step.share:.0%} of the way"
        words.append(_SHARES.get(step.share, share))
    if step.degrees:
        words.append(f"by {step.degrees:g} degrees")
    if step.metres:
        words.append(f"by {round(100 * step.metres, 1):g} cm")
    return words


def _line(step: Step, prop: str, performer: str, fps: float) -> str:
    words = [action_name(step.action).capitalize()]
    if step.piece:
        prop = f"the {step.piece} of {prop}" if prop else f"the {step.piece}"
    if prop:
        words[0] = _WITH_PROP.get(step.action, "{action} {prop}").format(action=words[0], prop=prop)
    if step.target is not None:
        target = f"the {step.target_piece} of {step.target}" if step.target_piece else step.target
        words[0] += f" {'into' if step.into else TARGET_PREPOSITIONS.get(step.action, 'at')} {target}"
    if step.recipient is not None:
        words[0] += f" to {step.recipient or 'the performer'}"
    if opening := " ".join(filter(None, ["Meanwhile" * step.together, performer])):
        words[0] = f"{opening}: {words[0]}"
    words += _travel(step)
    if step.hand:
        words.append("both hands" if step.hand == "both" else f"{step.hand} hand")
    if step.part:
        words.append(f"by the {step.part}")
    if step.pace != 1:
        words.append("slowly" if step.pace < 1 else "quickly")
    if step.count:
        words.append({1: "once", 2: "twice"}.get(step.count, f"{step.count} times"))
    if step.seconds:
        words.append(f"for {step.seconds:g} s")
    words += [*direction_words(step, fps), *time_words(step, fps)]
    return ", ".join(words)
