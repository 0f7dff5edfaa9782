"""Which moving piece of an assembly a step means."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..arrays import UP, Array, length
from ..errors import HandfulError
from ..language.words import listed, name_words, noun_forms
from ..scene.assembly import Assembly, sides_of
from ..scene.joints.naming import meaning_of
from ..scene.mechanism import Mechanism
from ..scene.mesh import Mesh, joined

LARGEST_BUTTON = 0.2  # metres across
LEVEL = 0.5  # the sine of an axis's slope, under which it is level
LOOSE_FIT = 0.02  # metres within which two pieces are as far to one side
CARRIES_A_KNOB = 3.0  # how many times as large a part is than a knob that it merely carries
ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1}
# Each word's direction, as (to the viewer's left, towards the viewer, up).
SIDES = {
    **dict.fromkeys(("left", "leftmost"), (1, 0, 0)),
    **dict.fromkeys(("right", "rightmost"), (-1, 0, 0)),
    **dict.fromkeys(("top", "upper", "highest", "topmost"), (0, 0, 1)),
    **dict.fromkeys(("bottom", "lower", "lowest"), (0, 0, -1)),
    **dict.fromkeys(("front", "near"), (0, 1, 0)),
    **dict.fromkeys(("back", "rear", "far"), (0, -1, 0)),
}
MIDDLE = ("middle", "centre", "center")
Test = Callable[[Mechanism], bool]


def is_button(part: Mechanism) -> bool:
    """Return whether a part slides into its base when it is worked, and is small."""
    if part.joint.role or meaning_of(part.links[0].name) == "button":
        return part.joint.role in ("button", "")
    if part.joint.kind != "slide" or sides_of(part.links)[0] > LARGEST_BUTTON:
        return False
    return not part.is_drawer and part.opening * part.joint.axis @ part.holds[0].normal < -LEVEL


def _is_leaf(part: Mechanism) -> bool:
    return part.is_panel and not part.is_drawer


def _is_control(part: Mechanism) -> bool:
    return not part.is_panel


# What a piece must be like to answer to a word that is not in its name.
SORTS: dict[str, Test] = {
    **dict.fromkeys(("door", "gate", "window", "shutter", "hatch", "flap", "panel", "sash"), _is_leaf),
    **dict.fromkeys(("lid", "cover", "screen", "cap", "top"), _is_leaf),
    **dict.fromkeys(("drawer", "tray", "rack", "shelf", "basket"), lambda part: part.is_drawer),
    **dict.fromkeys(("knob", "dial", "wheel", "valve", "tap", "faucet", "handle", "crank", "key"), _is_control),
    **dict.fromkeys(("lever", "latch", "switch", "slider", "bolt", "trigger"), _is_control),
    "button": is_button,
}
HELD_BY = ("handle", "knob", "edge")  # words for what a door or a drawer is pulled by


def _suitability(verb: str, part: Mechanism) -> tuple[float, ...]:
    """Return a key that is highest for the part that a verb most likely means."""
    sides, is_hinge = sides_of(part.links), part.joint.kind == "hinge"
    size = round(float(np.log(sides[0] * sides[1] + 1e-9)), 1)
    if verb == "turn":
        return is_hinge, not part.is_panel, size
    if verb == "slide":
        return not is_hinge, not is_button(part), size
    if verb in ("press", "tap", "flip"):
        return is_button(part) != (verb == "flip"), not part.is_panel, size
    return not is_button(part), part.is_panel, is_hinge, size


def meant_part(
    tree: Assembly,
    verb: str,
    piece: Mesh | None,
    words: str | None,
    likeliest: list[Mesh],
    mechanism: Callable[[Mesh], Mechanism],
) -> Mesh | None:
    """Return the moving piece that a step works, or None if it names none that moves.

    `piece` is the one that was named or selected, and `words` describe one. Without either, the first of `likeliest`
    is taken, or else the one that best suits the verb.
    """
    if piece and not words:
        return _worked_by(tree, verb, piece, mechanism)
    parts = _described(tree, verb, words, mechanism) if words else tree.moving
    if piece and (own := tree.mover_of(piece)) in parts:
        return own
    return next((each for each in likeliest if each in parts), None) or max(
        parts, key=lambda each: _suitability(verb, mechanism(each)), default=None
    )


def _worked_by(tree: Assembly, verb: str, piece: Mesh, mechanism: Callable[[Mesh], Mechanism]) -> Mesh | None:
    """Return what moves when a verb is done to a piece: to pull or open a door's handle is to move the door."""
    part = tree.mover_of(piece)
    if part is None:
        return None
    if verb == "turn":
        if len(piece.faces) and sides_of(tree.family(part))[0] > CARRIES_A_KNOB * sides_of([piece])[0]:
            return None if mechanism(part).is_panel else part
        inner = [each for each in tree.family(part)[1:] if each in tree.moving]
        return inner[0] if inner and mechanism(part).joint.kind == "slide" else part
    above = tree.mover_of(tree.named[part.parent]) if part.parent in tree.named else None
    if above and verb in ("open", "close", "pull", "slide") and mechanism(above).lever:
        return above if mechanism(above).links[mechanism(above).lever[0]].name == part.name else part
    return part


def _described(tree: Assembly, verb: str, words: str, mechanism: Callable[[Mesh], Mechanism]) -> list[Mesh]:
    """Return the moving pieces that words such as "left door" fit."""
    *qualities, noun = words.casefold().split()
    forms = list(noun_forms(noun))

    def spelled(piece: Mesh) -> str:
        return "".join(name_words(f"{piece.name} {piece.group}"))

    named = [piece for piece in tree.whole.pieces if any(form in spelled(piece) for form in forms)]
    worked = (_worked_by(tree, verb, piece, mechanism) for piece in named if piece.name != tree.whole.name)
    parts = list(dict.fromkeys(filter(None, worked)))
    if not parts and verb != "turn" and not set(forms).isdisjoint(HELD_BY):
        parts = [piece for piece in tree.moving if mechanism(piece).is_panel]
    if not parts:
        parts = [
            piece for piece in tree.moving if piece.joint and piece.joint.role and piece.joint.role == meaning_of(noun)
        ]
    if not parts:
        test = next((SORTS[form] for form in forms if form in SORTS), None)
        parts = [piece for piece in tree.moving if test and test(mechanism(piece))]
    if not parts and len(tree.moving) == 1 and any(form in "".join(name_words(tree.whole.name)) for form in forms):
        parts = tree.moving
    for word in qualities if len(parts) > 1 else ():
        parts = [piece for piece in parts if word in spelled(piece)] or _placed(tree, parts, word, mechanism)
    return parts


def _placed(tree: Assembly, parts: list[Mesh], word: str, mechanism: Callable[[Mesh], Mechanism]) -> list[Mesh]:
    """Return those of some parts that are where a word says, as seen from their front."""
    facing = mechanism(parts[0]).facing
    boxes = [joined(tree.family(part))[0] for part in parts]
    middles: Array = np.array([(box.min(axis=0) + box.max(axis=0)) / 2 for box in boxes])
    places = middles @ np.transpose([np.cross(facing, UP), facing, UP])
    if word in SIDES or word in MIDDLE:
        scores = places @ SIDES[word] if word in SIDES else -length(places - places.mean(axis=0))
        return [part for part, score in zip(parts, scores) if score > scores.max() - LOOSE_FIT]
    if word in ORDINALS and ORDINALS[word] < len(parts):  # as one reads: from the top, and from the left
        return [parts[np.lexsort(-np.rint(places[:, [0, 2]].T / LOOSE_FIT))[ORDINALS[word]]]]
    if len(parts) == 1:
        return parts
    names = listed([f"'{part.name}'" for part in parts])
    raise HandfulError(f"'{word}' does not say which part is meant, so name {names}.")
