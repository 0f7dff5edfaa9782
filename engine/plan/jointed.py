"""The pass that finds which piece each step means, and makes every moving part that is worked a prop of its own.

One verb means different actions on different things: a push opens a door, presses a button and shoves a box.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import length
from ..errors import HandfulError
from ..language.caps import names_a_cap
from ..language.plan import Plan, Step, Way
from ..request import Request
from ..scene.assembly import sides_of
from ..scene.mesh import Mesh, Subject
from .actions import ACTIONS
from .directions import WAYS
from .inventory import WORKS_A_CONTROL, Inventory
from .joint_actions import JOINT_VERBS, JointStep
from .joint_steps import exact_where_carried, with_joint_step
from .joint_values import is_door
from .pieces import is_button

SHOVES: dict[str, Way] = {"push": "away", "pull": "nearer", "slide": "away"}  # a loose prop's way, if none is given
PRESSED = ("button", "key", "switch")
# Metres of a thing's second longest side: the most that one hand holds, and the least that stays put on a table.
WIDEST_IN_HAND, NARROWEST_BOX = 0.115, 0.075
TALL = 1.3  # a thing's height over that width, from which it would topple if it were opened where it stands
HAND_TOOLS = ("scissors", "pliers", "knife", "phone", "bottle")  # kinds that are always opened in the hand
RAISES = 0.5  # the least upward share of a lid's motion, for lifting it to mean opening it


def with_parts_apart(subject: Subject, request: Request, plan: Plan) -> tuple[Subject, Request, Plan]:
    """Return the subject and the request with the parts that the plan works as props, and the plan with their names.

    Raises HandfulError for a step that no joint allows.
    """
    if request.path:
        return subject, request, plan
    parting = _Parting(things := Inventory(subject, request, plan))
    for step in plan.steps:
        parting.add(step)
    return *things.parted(), replace(plan, steps=tuple(exact_where_carried(parting.steps, things)))


@dataclass(eq=False)
class _Parting:
    things: Inventory
    steps: list[Step] = field(default_factory=list)

    def add(self, step: Step) -> None:
        whole = self.things.wholes[step.prop]
        if step.target:
            step = replace(step, target=self._target(step.target, step.target_piece), target_piece=None)
        if step.action in JOINT_VERBS:
            self._work(step, whole)
        elif ACTIONS[step.action].family == "touch" and step.action != "shove":
            self._touch(step, whole)
        else:
            self._handle(step, whole)

    def _target(self, name: str, words: str | None) -> str:
        """Return the piece that some words mean. A drawer that has been opened stands for its chest."""
        things, whole = self.things, self.things.wholes.get(name)
        if whole and words:
            if part := things.part_meant(Step("open", prop=things.name_of(whole), piece=words), whole):
                return part.name
            raise HandfulError(f"'{name}' has no {words}, so name the object that is meant.")
        worked = [
            part for part in things.values if whole and name == whole.name and part in things.apart.get(whole, ())
        ]
        return worked[-1].name if worked and things.mechanisms[worked[-1]].is_drawer else name

    def _work(self, step: Step, whole: Subject) -> None:
        things = self.things
        things.take_its_word(step, whole)
        part = things.part_meant(step, whole)
        is_same_thing = self.steps and things.wholes[self.steps[-1].prop] is whole and whole not in things.uncapped
        if part is None and step.action == "close" and things.values and is_same_thing and not step.piece:
            part = list(things.values)[-1]  # "Open the drawer, take out the knife and close it" is about the drawer
            whole = things.wholes[part.name]
        if part is None or (step.action in SHOVES and self._slides_away(step, whole, part)):
            self._without_a_joint(step, whole)
        elif step.action in ("push", "close") and is_button(things.mechanism(whole, part)):
            self.steps.append(replace(step, action="press", prop=things.set_apart(whole, part), piece=None))
        elif step.action in ("open", "close") and self._fits_a_hand(whole, part):
            action = "flip_open" if step.action == "open" else "flip_shut"
            self.steps.append(replace(step, action=action, prop=things.name_of(whole), piece=part.name))
            things.held.add(whole)
        else:
            if whole in things.held and things.tree(whole).is_portable:
                self._handle(Step("put_down", prop=things.name_of(whole), performer=step.performer), whole)
            self.steps = with_joint_step(self.steps, step, things, whole, part)

    def _slides_away(self, step: Step, whole: Subject, part: Mesh) -> bool:
        """Return whether pushing a thing moves all of it, as with a laptop or a box whose lid is not named."""
        things, mechanism = self.things, self.things.mechanism(whole, part)
        is_named = step.piece or things.piece_named(step, whole) or part in things.values
        is_a_lid = mechanism.is_panel and mechanism.joint.kind == "hinge" and not is_door(mechanism)
        return not is_named and things.tree(whole).is_portable and (is_a_lid or self._fits_a_hand(whole, part))

    def _fits_a_hand(self, whole: Subject, part: Mesh) -> bool:
        """Return whether a thing is opened in the hand, as scissors and a bottle are, and not where it stands."""
        things, role = self.things, part.joint.role if part.joint else ""
        if len(whole.pieces) < 2 or things.apart.get(whole) or not things.tree(whole).is_portable:
            return False
        if role in ("jaw", "trigger") or things.kind(whole) in HAND_TOOLS:
            return True
        width = sides_of(whole.pieces)[1] / things.scale
        if whole in things.held:
            return bool(width < WIDEST_IN_HAND)
        is_tall = np.ptp(whole.whole.vertices[:, 2]) / things.scale > TALL * width
        is_a_lid = things.mechanism(whole, part).is_panel
        return bool(is_a_lid and width < (WIDEST_IN_HAND if is_tall else NARROWEST_BOX))

    def _without_a_joint(self, step: Step, whole: Subject) -> None:
        tree, piece = self.things.tree(whole), self.things.piece_named(step, whole)
        called = f"'{piece.name if piece and step.prop else whole.name}'"
        is_loose = not tree.moving or tree.is_portable or bool(piece and tree.loose_piece_of(piece))
        if step.action == "push" and step.piece and step.piece.split()[-1] in PRESSED:
            self.steps.append(replace(step, action="press"))
        elif step.piece and (step.on_joint or not names_a_cap(step.piece)):
            raise HandfulError(f"{called} has no {step.piece} that moves, so make that a child object with a joint.")
        elif step.action == "open" and is_loose and not step.on_joint:
            self._handle(step, whole)
        elif step.action == "close" and whole in self.things.uncapped and not step.on_joint:
            raise HandfulError(f"No piece of {called} is named as its cap, so name it Cap to have it put back on.")
        elif (
            step.action == "turn"
            and is_loose
            and not step.share
            and (step.degrees or step.direction in WAYS["rotate"][:-1])
        ):
            self._handle(replace(step, action="rotate"), whole)
        elif step.action in SHOVES and is_loose:
            direction = step.direction or (None if step.target else SHOVES[step.action])
            self._handle(replace(step, action="shove", direction=direction), whole)
        else:
            raise HandfulError(
                f"{called} has no hinge or slide to {step.action}, so give its moving part a joint with Set Joint."
            )

    def _touch(self, step: Step, whole: Subject) -> None:
        """Add a touch. The piece that it means is a prop of its own, so that the hand goes to that piece."""
        things, is_a_control = self.things, step.action in WORKS_A_CONTROL
        piece = things.piece_named(step, whole)
        if step.action == "type":  # a keyboard keeps its keys
            things.tree(whole)
        elif (piece or step.piece or is_a_control) and whole not in things.held:
            tree, part = things.tree(whole), things.part_meant(step, whole) if step.piece or is_a_control else None
            is_guess = part and not (piece or step.piece) and len(whole.pieces) > 1
            if part and is_guess and (step.action == "tap" or things.mechanism(whole, part).is_panel):
                part = None
            if not part and piece and (step.prop or tree.mover_of(piece)) and not tree.is_portable:
                part = tree.mover_of(piece) or piece
            if part:
                step = replace(step, prop=things.set_apart(whole, part), piece=None)
        self.steps.append(step)

    def _handle(self, step: Step, whole: Subject) -> None:
        """Add a step that takes its prop in hand, unless that would carry off a part of something that stays."""
        things = self.things
        if step.action == "let_go" and self.steps and isinstance(self.steps[-1], JointStep) and not things.held:
            return
        if (piece := self._piece_handled(step, whole)) and self._handles_apart(step, whole, piece):
            return
        self._check_open(step, whole.whole, whole not in things.held)
        if step.action == "open":
            things.uncapped.add(whole)
        if step.action != "grab":
            things.carried |= {whole.name, *(piece.name for piece in whole.pieces)}
        ends = ACTIONS[step.action].ending in ("put down", "let go", "leave")
        things.held = things.held - {whole} if ends else things.held | {whole}
        self.steps.append(step)

    def _piece_handled(self, step: Step, whole: Subject) -> Mesh | None:
        """Return the piece that a step would take, if it is not simply the whole."""
        things = self.things
        if ACTIONS[step.action].family == "tool":
            things.tree(whole)
        elif step.piece and step.action != "open":
            if part := things.part_meant(step, whole):
                return part
            raise HandfulError(f"'{whole.name}' has no {step.piece}, so name the object that is meant.")
        if piece := things.piece_named(step, whole):
            return None if whole in things.uncapped and names_a_cap(piece.name) else piece
        root = next((piece for piece in whole.pieces if piece.name == whole.name and not piece.parent), None)
        is_mounted = root and (root.statement or root.joint) and len(things.tree(whole).moving) < 2
        return things.tree(whole).named[whole.name] if is_mounted else None

    def _handles_apart(self, step: Step, whole: Subject, piece: Mesh) -> bool:
        """Add a step for a piece that does not go with its whole, and return whether it is one."""
        things, tree = self.things, self.things.tree(whole)
        part, loose = tree.mover_of(piece), tree.loose_piece_of(piece)
        is_meant = bool(step.prop or step.piece) or not tree.is_portable
        if loose:
            if names_a_cap(loose.name) or not is_meant or not loose.parent:
                return False
            self._check_open(step, loose, True)
            things.carried |= {each.name for each in tree.family(loose)}
            self.steps.append(replace(step, prop=things.set_apart(whole, loose), piece=None))
            return True
        if step.action == "lift" and part and is_meant:
            mechanism = things.mechanism(whole, part)
            rise = mechanism.opening * mechanism.velocity(mechanism.holds[0].centre)
            if rise[2] > RAISES * length(rise):
                self._work(replace(step, action="open", on_joint=True), whole)
                return True
        if not piece.joint or (tree.is_portable and piece.parent):
            return False
        if step.action not in ("grab", "let_go"):
            where = f"a part of '{carrier}'" if (carrier := (part or piece).parent) else "fixed in its place"
            instead = "open, push or turn it, or " * bool(part)
            raise HandfulError(
                f"'{piece.name}' is {where} and cannot be carried off, so {instead}make it Loose with Set Joint."
            )
        self.steps.append(replace(step, prop=things.set_apart(whole, part or piece), piece=None))
        return True

    def _check_open(self, step: Step, thing: Mesh, is_at_rest: bool) -> None:
        """Refuse to put a thing into what is shut, or to take one out of a shut drawer."""
        things = self.things
        if step.into and step.target and len((holder := things.wholes[step.target]).pieces) > 1:
            parts = [part for part in things.tree(holder).moving if step.target in (part.name, holder.name)]
            covers = [part for part in parts if things.mechanism(holder, part).is_panel]
            if covers and all(map(things.is_shut, covers)):
                raise HandfulError(f"'{step.target}' is shut, so open it first.")
        if not is_at_rest or thing.name in things.carried:
            return
        for chest in dict.fromkeys(things.wholes.values()):
            drawers = [piece.name for piece in chest.pieces if piece.joint and piece.joint.role == "drawer"]
            for part in (things.tree(chest).named[name] for name in drawers if thing.name not in (name, chest.name)):
                if things.is_shut(part) and things.mechanism(chest, part).carries(thing, things.scale):
                    raise HandfulError(f"'{thing.name}' lies in '{part.name}', which is shut, so open that first.")
