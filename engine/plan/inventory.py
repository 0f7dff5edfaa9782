"""The things that a plan can name, with their joints, and how its steps so far have left them."""

from __future__ import annotations

from dataclasses import replace

from ..language.plan import Plan, Step
from ..language.words import name_words
from ..request import Request
from ..scene.assembly import Assembly, moves
from ..scene.joints.find import joint_for_noun, with_joints
from ..scene.mechanism import Mechanism
from ..scene.mesh import Mesh, Subject
from .pieces import meant_part

AJAR = 0.12  # the share of its range under which a part lets no hand in
WORKS_A_CONTROL = ("press", "flip", "tap")  # touches that look for a button or a switch on the thing that is named


class Inventory:
    """A whole is a subject as the request gives it. Its pieces are those of its `tree`, which have their joints."""

    def __init__(self, subject: Subject, request: Request, plan: Plan) -> None:
        self.subject, self.request, self.plan = subject, request, plan
        stage = request.stage
        self.wholes: dict[str | None, Subject] = {None: subject}
        for whole in (*(Subject(mesh.name, (mesh,)) for mesh in stage.objects[::-1]), *stage.props[::-1], subject):
            self.wholes |= dict.fromkeys([*(piece.name for piece in whole.pieces), whole.name], whole)
        self.scale = request.scale or (stage.performer and stage.performer.hand_scale) or request.hand_size
        self.apart: dict[Subject, list[Mesh]] = {}  # the pieces that become props
        self.values: dict[Mesh, float] = {}  # of the parts that were worked, the latest last
        self.mechanisms: dict[Mesh, Mechanism] = {}
        self.carried: set[str] = set()  # the names of the pieces that have left their places
        self.held: set[Subject] = {subject} if request.in_hand else set()
        self.uncapped: set[Subject] = set()
        self._trees: dict[Subject, Assembly] = {}
        for start in request.starts:
            if held := self.wholes.get(None if start.holding == "this prop" else start.prop):
                self._find_held(held, start.prop)

    def _find_held(self, whole: Subject, name: str) -> None:
        """Note what an earlier clip left in a hand: a whole, or one piece of something that stays."""
        if name != whole.name and len(whole.pieces) > 1 and name in (tree := self.tree(whole)).named:
            piece = tree.named[name]
            if piece.joint and not tree.is_portable:
                self.set_apart(whole, tree.loose_piece_of(piece) or tree.mover_of(piece) or piece)
                return
        self.held.add(whole)

    def tree(self, whole: Subject) -> Assembly:
        if whole not in self._trees:
            self._trees[whole] = Assembly(with_joints(whole, self.outside(whole)))
        return self._trees[whole]

    def outside(self, whole: Subject) -> tuple[Mesh, ...]:
        """Return all meshes but a whole's own."""
        others = (other for other in dict.fromkeys(self.wholes.values()) if other is not whole)
        return (*(piece for other in others for piece in other.pieces), *self.request.stage.background)

    def kind(self, whole: Subject) -> str | None:
        return self.plan.kind if whole is self.subject else self.plan.kinds.get(whole.name)

    def name_of(self, whole: Subject) -> str | None:
        """Return what a step calls a whole."""
        return None if whole is self.subject else whole.name

    def mechanism(self, whole: Subject, part: Mesh) -> Mechanism:
        if part not in self.mechanisms:
            tree, stage = self.tree(whole), self.request.stage
            links = tree.family(part)
            base = tuple(piece for piece in tree.whole.pieces if piece not in links)
            viewer = stage.performer.position if stage.performer and not stage.performer_may_move else None
            self.mechanisms[part] = Mechanism.of(links, base, self.outside(whole), self.scale, viewer)
        return self.mechanisms[part]

    def is_shut(self, part: Mesh) -> bool:
        assert part.joint
        return abs(self.values.get(part, 0.0) - part.joint.shut) <= AJAR * abs(part.joint.opened - part.joint.shut)

    def take_its_word(self, step: Step, whole: Subject) -> None:
        """Give a lone object the joint of what the prompt calls it. Whatever is round and is turned is a knob."""
        piece, *others = self.tree(whole).whole.pieces
        if others or piece.joint or self.kind(whole) or whole in self.held or piece.name in self.carried:
            return
        is_alone = all(self.wholes[each.prop] is whole and not each.target for each in self.plan.steps)
        words = name_words(step.piece or self.request.prompt * is_alone)
        for noun in (*words, *["knob"] * (step.action == "turn")):
            if joint := joint_for_noun(piece, noun, self.outside(whole)):
                self._trees[whole] = Assembly(replace(whole, pieces=(replace(piece, joint=joint),)))
                return

    def piece_named(self, step: Step, whole: Subject) -> Mesh | None:
        """Return the piece that a step names, or else the one that is selected; None for the whole."""
        name = step.prop or whole.selected
        return self.tree(whole).named.get(name) if name and name != whole.name and len(whole.pieces) > 1 else None

    def part_meant(self, step: Step, whole: Subject) -> Mesh | None:
        """Return the moving piece that a step means. If it does not say, that is the one that was worked last."""
        tree, piece = self.tree(whole), self.piece_named(step, whole)
        if piece and not step.prop and piece in tree.base:  # selecting a part or its parent does the same
            piece = None
        likeliest = [part for part in list(self.values)[::-1] if part in tree.moving]
        if step.action in ("close", "push"):
            ajar = [part for part in (*likeliest, *tree.moving) if not self.is_shut(part)]
            likeliest = [part for part in ajar if part in likeliest or self.mechanism(whole, part).is_panel]
        elif step.action in (*WORKS_A_CONTROL, "turn"):
            likeliest = [part for part in likeliest if not self.mechanism(whole, part).is_panel]
        return meant_part(tree, step.action, piece, step.piece, likeliest, lambda part: self.mechanism(whole, part))

    def set_apart(self, whole: Subject, piece: Mesh) -> str:
        """Make a piece, with all that it carries, a prop of its own, and return its name."""
        if piece not in self.apart.setdefault(whole, []):
            self.apart[whole].append(piece)
        return piece.name

    def parted(self) -> tuple[Subject, Request]:
        """Return the subject and the request with their joints, and with each piece that was set apart as a prop."""
        if not self._trees:
            return self.subject, self.request
        parts, stage = {whole: self._split(whole) for whole in self._trees}, self.request.stage
        subject, *own = parts.pop(self.subject, [self.subject])
        lone = {
            whole.pieces[0]: found[0].pieces[0]
            for whole, found in parts.items()
            if whole.pieces[0] in stage.objects and len(found) == 1
        }
        props = (*own, *(prop for whole in stage.props for prop in parts.get(whole, [whole])))
        objects = tuple(lone.get(mesh, mesh) for mesh in stage.objects)
        return subject, replace(self.request, stage=replace(stage, props=props, objects=objects))

    def _split(self, whole: Subject) -> list[Subject]:
        tree, apart = self._trees[whole], self.apart.get(whole, [])
        found = tree.split(apart) if apart else [tree.whole]
        if found[0].pieces[0] not in apart and moves(found[0].pieces[0]):
            # A prop hangs on its first piece's joint, and this one is free, or part of the scenery.
            first, *rest = sorted(found[0].pieces, key=moves)
            found[0] = replace(found[0], pieces=(replace(first, joint=None), *rest))
        return found
