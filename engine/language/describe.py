"""A plan in words, so that the user can see how the prompt was read."""

from __future__ import annotations

from .plan import Plan, Step

NAMES = {
    "offhand": "pass to the other hand",
    "see": "look through",
    "photograph": "take a picture",
    "wear": "put on",
}
TARGET_PREPOSITIONS = {"put_down": "on", "pour": "into", "pass": "to", "stir": "in", "write": "on", "photograph": "of"}


def action_name(action: str) -> str:
    return NAMES.get(action, action.replace("_", " "))


def describe(plan: Plan) -> tuple[str, ...]:
    """One short line for each step: "Pour into Bowl, left hand, by the handle, slowly"."""
    return tuple(_line(step) for step in plan.steps)


def _line(step: Step) -> str:
    words = [action_name(step.action).capitalize()]
    if step.target is not None:
        words[0] += f" {TARGET_PREPOSITIONS.get(step.action, 'at')} {step.target}"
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
    return ", ".join(words)
