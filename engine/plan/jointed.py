"""The pass that finds which piece each step means, and makes every moving part that is worked a prop of its own."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace

import numpy as np

from ..errors import HandfulError
from ..language.caps import names_a_cap
from ..language.plan import Plan, Step
from ..language.words import name_words
from ..request import Request
from ..scene.assembly import Assembly, moves, sides_of
from ..scene.joints.find import joint_for_noun, with_joints
from ..scene.mechanism import Mechanism
from ..scene.mesh import Mesh, Subject
from ..scene.obstacles import Obstacles
from ..scene.sweep import first_meeting
from .actions import ACTIONS
from .joint_actions import JOINT_VERBS, JointStep
from .joint_values import goal_of, is_door
from .pieces import is_button, meant_part

SHOVES = {"push": "away", "pull": "nearer", "slide": "away"}  # of a loose prop, and the direction if none is given
WORKS_A_CONTROL = ("press", "flip", "tap")  # touches that look for a button or a switch on the thing that is named
# Metres of a thing's second longest side: the most that one hand holds, and the least that stays put on a table.
WIDEST_IN_HAND, NARROWEST_BOX = 0.115, 0.075
TALL = 1.3  # a thing's height over that width, from which it would topple if it were opened where it stands
HAND_TOOLS = ("scissors", "pliers", "knife", "phone", "bottle")  # kinds that are always opened in the hand
SWEEP_STEPS = 24  # at which a part's way is tried
WORTH_OPENING = 0.35  # the share of its usual way that a part must have free, to be opened as far as it will go
AJAR = 0.12  # the share of its range under which a part lets no hand in
RAISES = 0.5  # the least upward share of a lid's motion, for lifting it to mean opening it


def with_parts_apart(subject: Subject, request: Request, plan: Plan) -> tuple[Subject, Request, Plan]:
    """Return the subject and the request with the parts that the plan works as props, and the plan with their names.

    Raises HandfulError for a step that no joint allows.
    """
    if request.path:
        return subject, request, plan
    parting = _Parting(subject, request, plan)
    for step in plan.steps:
        parting.add(step)
    return parting.result()


@dataclass(eq=False)
class _Parting:
    subject: Subject
    request: Request
    plan: Plan
    steps: list[Step] = field(default_factory=list)
    trees: dict[Subject, Assembly] = field(default_factory=dict)  # with their joints, by the subject as it was given
    apart: dict[Subject, list[Mesh]] = field(default_factory=dict)  # the pieces that become props
    values: dict[Mesh, float] = field(default_factory=dict)  # of the parts that were worked, the latest last
    mechanisms: dict[Mesh, Mechanism] = field(default_factory=dict)
    held: set[Subject] = field(default_factory=set)
    carried: set[str] = field(default_factory=set)  # the names of the pieces that have left their places
    uncapped: set[Subject] = field(default_factory=set)

    def __post_init__(self) -> None:
        stage = self.request.stage
        lone = [Subject(mesh.name, (mesh,)) for mesh in stage.objects]
        self.wholes: dict[str | None, Subject] = {None: self.subject}
        for whole in (*lone[::-1], *stage.props[::-1], self.subject):
            self.wholes |= dict.fromkeys([*(piece.name for piece in whole.pieces), whole.name], whole)
        names = [None if start.holding == "this prop" else start.prop for start in self.request.starts]
        self.held = {self.wholes[name] for name in (*names, *[None] * self.request.in_hand) if name in self.wholes}
        own = stage.performer.hand_scale if stage.performer else None
        self.scale = self.request.scale or own or self.request.hand_size

    def add(self, step: Step) -> None:
        whole = self.wholes[step.prop]
        if step.target:
            step = replace(step, target=self._target(step.target, step.target_piece), target_piece=None)
        if step.action in JOINT_VERBS:
            self._work(step, whole)
        elif ACTIONS[step.action].family == "touch":
            self._touch(step, whole)
        else:
            self._handle(step, whole)

    def result(self) -> tuple[Subject, Request, Plan]:
        plan = replace(self.plan, steps=tuple(self.steps))
        if not self.trees:
            return self.subject, self.request, plan
        parts = {whole: self._split(whole) for whole in self.trees}
        (subject, *own), stage = parts.pop(self.subject, [self.subject]), self.request.stage
        props = [*own, *(p for p in stage.props if p not in parts), *(p for each in parts.values() for p in each)]
        objects = tuple(mesh for mesh in stage.objects if self.wholes[mesh.name] not in parts)
        known = {name for whole in (subject, *props) for name in (whole.name, *(p.name for p in whole.pieces))}
        known |= {mesh.name for mesh in objects}
        plan = replace(plan, kinds={name: kind for name, kind in plan.kinds.items() if name in known})
        return subject, replace(self.request, stage=replace(stage, props=tuple(props), objects=objects)), plan

    def _split(self, whole: Subject) -> list[Subject]:
        tree, apart = self.trees[whole], self.apart.get(whole, [])
        found = tree.split(apart) if apart else [tree.whole]
        if not any(found[0].pieces[0] is part for part in apart) and moves(found[0].pieces[0]):
            # A prop hangs on its first piece's joint, and this one is free, or part of the scenery.
            first, *rest = sorted(found[0].pieces, key=moves)
            found[0] = replace(found[0], pieces=(replace(first, joint=None), *rest))
        return found

    def _tree(self, whole: Subject) -> Assembly:
        if whole not in self.trees:
            self.trees[whole] = Assembly(with_joints(whole, self._outside(whole)))
        return self.trees[whole]

    def _take_its_word(self, step: Step, whole: Subject) -> None:
        """Give a lone object the joint of what the prompt calls it. Whatever is round and is turned is a knob."""
        (piece, *others), kind = self._tree(whole).whole.pieces, self._kind(whole)
        if others or piece.joint or kind or whole in self.held or piece.name in self.carried:
            return
        for noun in (*name_words(step.piece or self.request.prompt), *["knob"] * (step.action == "turn")):
            if joint := joint_for_noun(piece, noun, self._outside(whole)):
                self.trees[whole] = Assembly(replace(whole, pieces=(replace(piece, joint=joint),)))
                return

    def _kind(self, whole: Subject) -> str | None:
        return self.plan.kind if whole is self.subject else self.plan.kinds.get(whole.name)

    def _outside(self, whole: Subject) -> tuple[Mesh, ...]:
        others = (other for other in dict.fromkeys(self.wholes.values()) if other is not whole)
        return (*(piece for other in others for piece in other.pieces), *self.request.stage.background)

    def _mechanism(self, whole: Subject, part: Mesh) -> Mechanism:
        if part not in self.mechanisms:
            tree, performer = self._tree(whole), self.request.stage.performer
            links = tree.family(part)
            base = tuple(piece for piece in tree.whole.pieces if piece not in links)
            viewer = performer.position if performer and not self.request.stage.performer_may_move else None
            self.mechanisms[part] = Mechanism.of(links, base, self._outside(whole), self.scale, viewer)
        return self.mechanisms[part]

    def _named_piece(self, step: Step, whole: Subject) -> str | None:
        """Return the name of the piece that a step names, or that is selected; None for the whole."""
        name = step.prop or whole.selected
        return name if name and name != whole.name and len(whole.pieces) > 1 else None

    def _part(self, step: Step, whole: Subject) -> Mesh | None:
        tree, name = self._tree(whole), self._named_piece(step, whole)
        piece = tree.named.get(name or "")
        if piece and not step.prop and piece in tree.base:  # selecting a part or its parent does the same
            piece = None
        likeliest = [part for part in list(self.values)[::-1] if part in tree.moving and step.action != "turn"]
        if step.action in ("close", "push"):
            ajar = [p for p in (*likeliest, *tree.moving) if p.joint and self.values.get(p, 0.0) != p.joint.shut]
            likeliest = [part for part in ajar if part in likeliest or self._mechanism(whole, part).is_panel]
        elif step.action in WORKS_A_CONTROL:
            likeliest = []
        return meant_part(tree, step.action, piece, step.piece, likeliest, lambda each: self._mechanism(whole, each))

    def _set_apart(self, whole: Subject, piece: Mesh) -> str:
        if piece not in self.apart.setdefault(whole, []):
            self.apart[whole].append(piece)
        return piece.name

    def _target(self, name: str, words: str | None) -> str:
        """Return the piece that some words mean. A drawer that has been opened stands for its chest."""
        whole = self.wholes.get(name)
        if whole and words:
            if part := self._part(Step("open", prop=whole.name, piece=words), whole):
                return part.name
            raise HandfulError(f"'{name}' has no {words}, so name the object that is meant.")
        worked = [part for part in self.values if whole and part in self.apart.get(whole, ()) and name == whole.name]
        return worked[-1].name if worked and self.mechanisms[worked[-1]].is_drawer else name

    def _work(self, step: Step, whole: Subject) -> None:
        if len({self.wholes[each.prop] for each in self.plan.steps}) == 1 or step.piece:
            self._take_its_word(step, whole)
        tree, part = self._tree(whole), self._part(step, whole)
        if part is None and step.action == "close" and whole not in self.uncapped and self.values and not step.piece:
            # "Open the drawer, take out the knife and close it" is about the drawer.
            part = list(self.values)[-1] if self.steps and self.wholes[self.steps[-1].prop] is whole else None
            whole = self.wholes[part.name] if part else whole
        if part is None:
            self._without_a_joint(step, whole)
        elif step.action in ("push", "close") and is_button(self._mechanism(whole, part)):
            self.steps.append(replace(step, action="press", prop=self._set_apart(whole, part)))
        elif step.action in SHOVES and not self._means_a_part(step, whole, part):
            self._without_a_joint(step, whole)
        elif step.action in ("open", "close") and self._fits_a_hand(whole, part):
            name = None if whole is self.subject else whole.name
            action = "flip_open" if step.action == "open" else "flip_shut"
            self.steps.append(replace(step, action=action, prop=name, piece=part.name))
            self.held.add(whole)
        else:
            if whole in self.held and tree.is_portable:
                name = None if whole is self.subject else whole.name
                self._handle(Step("put_down", prop=name, performer=step.performer), whole)
            self._on_its_joint(step, whole, part)

    def _means_a_part(self, step: Step, whole: Subject, part: Mesh) -> bool:
        """Return whether pushing or pulling a thing works its joint. A laptop or a box would slide away whole."""
        is_named = step.piece or self._named_piece(step, whole) or part in self.values
        is_a_lid = self._mechanism(whole, part).is_panel and part.joint and part.joint.kind == "hinge"
        return bool(is_named or not self._tree(whole).is_portable or not is_a_lid or is_door(self.mechanisms[part]))

    def _fits_a_hand(self, whole: Subject, part: Mesh) -> bool:
        """Return whether a thing is opened in the hand, as scissors and a bottle are, and not where it stands."""
        kind = self._kind(whole)
        if len(whole.pieces) < 2 or self.apart.get(whole) or not self._tree(whole).is_portable:
            return False
        if (part.joint and part.joint.role in ("jaw", "trigger")) or kind in HAND_TOOLS:
            return True
        wide = sides_of(whole.pieces)[1] / self.scale
        if whole in self.held:
            return bool(wide < WIDEST_IN_HAND)
        is_tall = np.ptp(whole.whole.vertices[:, 2]) / self.scale > wide * TALL
        is_lid = self._mechanism(whole, part).is_panel or (part.joint and not part.joint.role and not is_tall)
        return bool(is_lid and wide < (WIDEST_IN_HAND if is_tall else NARROWEST_BOX))

    def _without_a_joint(self, step: Step, whole: Subject) -> None:
        tree, name = self._tree(whole), self._named_piece(step, whole)
        piece, called = tree.named.get(name or ""), f"'{(name if step.prop else None) or whole.name}'"
        is_fixture = len(whole.pieces) > 1 and bool(tree.moving) and not tree.is_portable
        if step.piece and (step.on_joint or not names_a_cap(step.piece)):
            if step.action == "push" and step.piece.split()[-1] in ("button", "key", "switch"):
                self.steps.append(replace(step, action="press"))
                return
            raise HandfulError(f"{called} has no {step.piece} that moves, so make that a child object with a joint.")
        is_loose = not is_fixture or bool(piece and tree.loose_piece_of(piece))
        if step.action == "open" and is_loose and not step.on_joint:
            self._handle(step, whole)
        elif step.action == "close" and whole in self.uncapped and not step.on_joint:
            raise HandfulError(f"No piece of {called} is named as its cap, so name it Cap to have it put back on.")
        elif step.action in SHOVES and is_loose:
            direction = step.direction or (None if step.target else SHOVES[step.action])
            self._handle(replace(step, action="shove", direction=direction), whole)
        else:
            raise HandfulError(
                f"{called} has no hinge or slide to {step.action}, so give its moving part a joint with Set Joint."
            )

    def _on_its_joint(self, step: Step, whole: Subject, part: Mesh) -> None:
        name, value = f"'{part.name}'", self.values.get(part, 0.0)
        if part.motion is not None:
            raise HandfulError(f"{name} is already animated in these frames, so start the clip after its keys.")
        if step.hand == "both":
            raise HandfulError(f"{name} is worked with one hand, so name the left or the right, or neither.")
        if (step.count or 1) > 1 and (step.action != "turn" or step.degrees):
            raise HandfulError(f"{name} cannot {step.action} {step.count} times over, so write out each move.")
        if step.target:
            raise HandfulError(f"{name} moves only on its joint, so leave '{step.target}' out.")
        mechanism = self._mechanism(whole, part)
        if step.action in ("push", "pull") and part not in self.values and mechanism.is_panel:
            mechanism = self.mechanisms[part] = replace(mechanism, side=1 if step.action == "pull" else -1)
        goal, enough = self._clear_way(whole, part, value, *goal_of(step, mechanism, value, self.scale))
        last = self.steps[-1] if self.steps else None
        if last and _is_preamble(last, mechanism):
            step = replace(step, hand=step.hand or last.hand)
            self.steps.pop()
            if last.prop != part.name and not any(each.prop == last.prop for each in self.steps):
                self.apart[whole] = [each for each in self.apart[whole] if each.name != last.prop]
        if step.degrees or step.metres:  # an amount counts from where the part was meant to be left
            self.steps = [_exact(each) if each.prop == part.name else each for each in self.steps]
        given = {each.name: getattr(step, each.name) for each in fields(Step)}
        given |= {"action": "open_up" if step.action == "open" else step.action, "prop": self._set_apart(whole, part)}
        steadied = self._tree(whole).is_portable and mechanism.is_panel
        self.steps.append(
            JointStep(
                **given, start=value, goal=goal, enough=enough, mechanism=mechanism, scale=self.scale, steadied=steadied
            )
        )
        self.values.pop(part, None)
        self.values[part] = goal

    def _clear_way(self, whole: Subject, part: Mesh, start: float, goal: float, enough: float) -> tuple[float, float]:
        """Return the goal, and what is enough, short of anything in the part's way. Raise if that will not do."""
        tree, mechanism, joint = self._tree(whole), self.mechanisms[part], part.joint
        assert joint
        if goal == joint.shut and part in self.values:  # it came from there
            return goal, enough
        riders, meshes = tree.family(part), []
        for mesh in (*tree.whole.pieces, *self._outside(whole)):
            mover = tree.mover_of(mesh) if mesh in tree.whole.pieces else None
            is_base = mesh in tree.whole.pieces and (mover is None or mover in tree.lineage(part))
            if not (is_base or mesh in riders or mesh.name in self.carried or mesh.motion is not None):
                pose = (
                    mover.joint.motion(np.array([self.values.get(mover, 0.0)]))[0]
                    if mover and mover.joint
                    else np.eye(4)
                )
                meshes.append(replace(mesh, vertices=(mesh.vertices @ pose[:3, :3].T + pose[:3, 3]) / self.scale))
        meshes = [mesh for mesh in meshes if not mechanism.carries(mesh, 1.0)]
        values = np.linspace(start, goal, SWEEP_STEPS + 1)
        motions = mechanism.joint.motion(values / (self.scale if joint.kind == "slide" else 1))
        meeting = first_meeting(mechanism.surface, motions, Obstacles.of(meshes), tree.named)
        if meeting is None:
            return goal, enough
        free = max(meeting[0] - 1, 0) / SWEEP_STEPS
        if goal == enough or free < WORTH_OPENING:
            raise HandfulError(f"'{meeting[1]}' is in the way of '{part.name}', so move it first, or ask for less.")
        return start + free * (goal - start), start + free * (enough - start)

    def _check_open(self, step: Step, whole: Subject) -> None:
        """Refuse to put a thing into what is shut, or to take one out of a shut drawer."""

        def is_shut(part: Mesh) -> bool:
            assert part.joint
            return abs(self.values.get(part, 0.0) - part.joint.shut) < AJAR * abs(part.joint.opened - part.joint.shut)

        holder = self.wholes.get(step.target) if step.target and step.into else None
        if holder and len(holder.pieces) > 1:
            tree = self._tree(holder)
            parts = [part for part in tree.moving if step.target in (part.name, holder.name)]
            covers = [part for part in parts if self._mechanism(holder, part).is_panel]
            if covers and all(map(is_shut, covers)):
                raise HandfulError(f"'{step.target}' is shut, so open it first.")
        if whole in self.held or any(piece.name in self.carried for piece in whole.pieces):
            return
        for chest in (each for each in dict.fromkeys(self.wholes.values()) if each is not whole):
            for part in (piece for piece in chest.pieces if piece.joint and piece.joint.role == "drawer"):
                if is_shut(part) and self._mechanism(chest, part).carries(whole.whole, self.scale):
                    raise HandfulError(f"'{whole.name}' lies in '{part.name}', which is shut, so open that first.")

    def _touch(self, step: Step, whole: Subject) -> None:
        """Add a touch. The piece that it names is a prop of its own, so that the hand goes to that piece."""
        name = self._named_piece(step, whole)
        if step.action == "shove":
            self._handle(step, whole)
            return
        if len(whole.pieces) > 1 and step.action != "type" and (name or step.piece or step.action in WORKS_A_CONTROL):
            tree = self._tree(whole)
            part = self._part(step, whole) if step.piece or step.action in WORKS_A_CONTROL else None
            if part and not (name or step.piece) and (step.action == "tap" or self._mechanism(whole, part).is_panel):
                part = None
            piece = tree.named.get(name or "")
            if not part and piece and (step.prop or tree.mover_of(piece)) and not tree.is_portable:
                part = tree.mover_of(piece) or piece
            if part and whole not in self.held:
                step = replace(step, prop=self._set_apart(whole, part), piece=None)
        elif step.action in (*WORKS_A_CONTROL, "type"):
            if (tree := self._tree(whole)).moving and len(whole.pieces) == 1:
                step = replace(step, prop=self._set_apart(whole, tree.moving[0]))
        self.steps.append(step)

    def _handle(self, step: Step, whole: Subject) -> None:
        """Add a step that takes its prop in hand, unless that would carry off a part of something that stays."""
        name = self._named_piece(step, whole)
        if step.action == "let_go" and self.steps and isinstance(self.steps[-1], JointStep) and whole not in self.held:
            return
        if ACTIONS[step.action].family == "tool":
            self._tree(whole)
        elif step.piece and step.action != "open":
            if (part := self._part(step, whole)) is None:
                raise HandfulError(f"'{whole.name}' has no {step.piece}, so name the object that is meant.")
            name, step = part.name, replace(step, prop=part.name, piece=None)
        if not name and (root := next((p for p in whole.pieces if p.name == whole.name), None)) and root.joint:
            name = root.name if root.joint.kind != "loose" and len(self._tree(whole).moving) < 2 else None
        if name and not (whole in self.uncapped and names_a_cap(name)):
            tree = self._tree(whole)
            piece = tree.named[name]
            part, loose = tree.mover_of(piece), tree.loose_piece_of(piece)
            if step.action == "lift" and part and not loose and (step.prop or not tree.is_portable):
                mechanism = self._mechanism(whole, part)
                rise = mechanism.opening * mechanism.velocity(mechanism.holds[0].centre)
                if rise[2] > RAISES * np.linalg.norm(rise):
                    self._work(replace(step, action="open", on_joint=True), whole)
                    return
            if loose and not names_a_cap(loose.name) and (step.prop or not tree.is_portable):
                self.carried |= {each.name for each in tree.family(loose)}
                self.steps.append(replace(step, prop=self._set_apart(whole, loose)))
                return
            is_built_in = not loose and bool(piece.joint) and (not tree.is_portable or not piece.parent)
            if is_built_in:
                if step.action not in ("grab", "let_go"):
                    where = f"a part of '{carrier}'" if (carrier := (part or piece).parent) else "fixed in its place"
                    instead = "open, push or turn it, or " * bool(part)
                    raise HandfulError(
                        f"'{name}' is {where} and cannot be carried off, so {instead}make it Loose with Set Joint."
                    )
                self.steps.append(replace(step, prop=self._set_apart(whole, part or piece)))
                return
        self._check_open(step, whole)
        if step.action == "open":
            self.uncapped.add(whole)
        if step.action != "grab":
            self.carried |= {piece.name for piece in whole.pieces}
        ends = ACTIONS[step.action].ending in ("put down", "let go", "leave")
        self.held = self.held - {whole} if ends else self.held | {whole}
        self.steps.append(step)


def _is_preamble(step: Step, mechanism: Mechanism) -> bool:
    """Return whether working a part begins with what the step before asks for: taking its handle, or turning that."""
    if step.action == "grab":
        return not step.seconds and any(link.name == step.prop for link in mechanism.links)
    is_plain = step.action == "turn" and not (step.degrees or step.share or step.direction or step.count)
    return is_plain and any(mechanism.links[link].name == step.prop for link in mechanism.lever)


def _exact(step: Step) -> Step:
    return replace(step, enough=step.goal) if isinstance(step, JointStep) else step
