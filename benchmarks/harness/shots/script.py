"""Writing a shot's steps and its prompt, and choosing the props that they need."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from judges.shots.footage import Task
from judges.table import RULES

from .cast import Actor
from .catalogue import Item

MOST_PROPS = 8
POURERS = ("bottle", "waterbottle", "teapot", "pitcher", "can")
CUPS = ("mug", "cup", "wineglass")
RECEIVERS = (*CUPS, "bowl", "fryingpan")
STIRRERS = ("spoon", "pen", "screwdriver", "toothbrush", "knife")
SHAKEN = ("bottle", "waterbottle", "can", "jar", "box")
FLAT_TOPPED = ("book", "box", "block")
SMALL_THINGS = ("apple", "ball", "block", "donut", "lightbulb", "burger", "banana")
SHALLOWEST = 0.025  # metres of cavity that can be poured into or stirred
GRIP_LENGTH = 0.09  # metres of a stirrer that stay above the rim
# Headphones and eyeglasses are rigid here and fit no given head, so they are not worn.
USES = {
    **dict.fromkeys(("apple", "banana", "burger", "donut"), ("eat",)),
    **dict.fromkeys(("lightbulb", "screwdriver"), ("screw",)),
    **dict.fromkeys(CUPS, ("drink", "drink", "toast")),
    **dict.fromkeys(("waterbottle", "can"), ("drink", "shake")),
    **dict.fromkeys(("bottle", "jar", "box"), ("shake",)),
    "binoculars": ("see",),
    "bowl": ("drink",),
    "camera": ("take a picture",),
    "fryingpan": ("cook",),
    "hammer": ("use hammer",),
    "knife": ("chop",),
    "pen": ("write",),
    "phone": ("call",),
    "toothbrush": ("brush",),
}
# The verb, and the rest of the clause. {it} is the prop, {target} the other one and {their} the performer's.
WORDINGS = {
    "pick up": (("pick", "{it} up"),),
    "lift": (("lift", "{it}"), ("raise", "{it}")),
    "hold": (("hold", "{it}"),),
    "pass": (("hold", "{it} out"),),
    "offhand": (("pass", "{it} to the other hand"),),
    "inspect": (("inspect", "{it}"), ("look", "{it} over")),
    "shake": (("shake", "{it}"),),
    "drink": (("drink", "from {it}"), ("take", "a sip from {it}")),
    "toast": (("toast", "with {it}"),),
    "eat": (("take", "a bite of {it}"),),
    "screw": (("screw", "with {it}"),),
    "see": (("look", "through {it}"),),
    "take a picture": (("take", "a picture with {it}"),),
    "cook": (("cook", "with {it}"),),
    "use hammer": (("hammer", "a nail with {it}"),),
    "chop": (("chop", "with {it}"),),
    "write": (("write", "with {it}"),),
    "call": (("answer", "{it}"),),
    "brush": (("brush", "{their} teeth with {it}"),),
    "pour": (("pour", "{it} into {target}"),),
    "stir": (("stir", "{target} with {it}"),),
    "put down": (("put", "{it} down"), ("set", "{it} down")),
    "put back": (("put", "{it} back"),),
    "put on": (("put", "{it} on {target}"), ("place", "{it} on {target}")),
    "put in": (("put", "{it} in {target}"),),
    "give": (("give", "{it} to {partner}"), ("hand", "{it} to {partner}")),
}
GERUNDS = {"stir": "stirring", "shake": "shaking", "take": "taking", "raise": "raising"}
PLURALS = ("binoculars", "eyeglasses", "headphones", "scissors")

Choice = TypeVar("Choice")


class NoRoom(Exception):
    """This draw has no prop that suits, or no place for one. Another is drawn."""


@dataclass(eq=False)
class Piece:
    """A prop in a script."""

    name: str
    item: Item
    users: list[str]  # who must be able to reach it where it stands, its owner first
    free: bool = True  # it stands on the table with nothing on or in it, and no step has left it in a hand


@dataclass
class Script:
    """A prompt as it is being written. Each `add_` method appends a few steps that belong together."""

    rng: np.random.Generator
    items: Sequence[Item]
    actors: Sequence[Actor]
    tidy: bool = False  # every prop goes back on the table, so that there can be any number of steps
    pieces: list[Piece] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)  # one for each step

    def prompt(self) -> str:
        text = self.clauses[0]
        for number, (task, clause) in enumerate(zip(self.tasks[1:], self.clauses[1:]), 2):
            text += (" while " if task.together else ", then " if number == len(self.tasks) else ", ") + clause
        return text

    def choose(self, options: Sequence[Choice]) -> Choice:
        if not options:
            raise NoRoom
        return options[self.rng.integers(len(options))]

    def chance(self, share: float) -> bool:
        return bool(self.rng.random() < share)

    def piece(self, actor: Actor, suits: Callable[[Item], object], but: Piece | None = None) -> Piece:
        """Return a free prop of an actor's that suits, or else bring one of a new category to the table."""
        present = [x for x in self.pieces if x.free and x is not but and actor.name in x.users and suits(x.item)]
        if present and (len(self.pieces) == MOST_PROPS or self.chance(0.3)):
            return self.choose(present)
        return self.new_piece(actor, suits)

    def new_piece(self, actor: Actor, suits: Callable[[Item], object]) -> Piece:
        taken = {piece.item.category for piece in self.pieces}
        if any(piece.name.endswith(".001") for piece in self.pieces):
            taken |= set(CUPS)  # so that "glasses" can mean only the pair
        if len(self.pieces) == MOST_PROPS:
            raise NoRoom
        item = self.choose([item for item in self.items if item.category not in taken and suits(item)])
        self.pieces.append(Piece(item.noun.title(), item, [actor.name]))
        return self.pieces[-1]

    def step(
        self,
        actor: Actor,
        action: str,
        piece: Piece,
        target: Piece | None = None,
        partner: Actor | None = None,
        side: str = "",
        together: bool = False,
    ) -> None:
        """Append one step and its clause."""
        last, named = self.tasks[-1] if self.tasks else None, len(self.actors) > 1
        it, their = f"the {piece.item.noun}", actor.possessive if named else "your"
        if any(other.name == f"{piece.item.noun.title()}.001" for other in self.pieces):
            it = f"{their} glass"
        elif last and last.prop == piece.name and not last.together and (not last.target or action.startswith("put")):
            # After a pour, "drink from it" would mean the vessel that was filled.
            misleads = action in ("drink", "toast") and any(task.action == "pour" for task in self.tasks[-2:])
            it = it if misleads else "them" if piece.item.category in PLURALS else "it"
        owner = target.users[0] if target else actor.name
        other = target and (f"the {target.item.noun}" if owner == actor.name else f"{owner}'s {target.item.noun}")
        verb, rest = self.choose(WORDINGS[action])
        if action == "screw" and piece.item.category == "lightbulb":
            rest = "{it} in"
        if together:
            verb = GERUNDS.get(verb, f"{verb}ing")
        elif named:
            goes_on = last and last.performer == actor.name and not last.partner and self.chance(0.5)
            verb = ("" if goes_on else f"{actor.name} ") + verb + ("es" if verb.endswith(("sh", "ss")) else "s")
        clause = f"{verb} {rest.format(it=it, target=other, their=their, partner=partner and partner.name)}"
        self.clauses.append(clause + (f" {'in' if action == 'hold' else 'with'} the {side} hand" if side else ""))
        names = (target.name if target else "", partner.name if partner else "")
        self.tasks.append(Task(action, piece.name, actor.name, *names, side, together))

    def finish(self, actor: Actor, piece: Piece) -> None:
        """Put a prop down, or now and then leave it in the hand for the planner to deal with."""
        if self.tidy or self.chance(0.75):
            self.step(actor, self.choose(("put down", "put back")), piece)
        else:
            piece.free = False

    def add_use(self, actor: Actor) -> None:
        piece = self.piece(actor, uses_of if self.chance(0.6) else lambda item: True)
        action = self.choose([*uses_of(piece.item) * 3, *plain_actions(piece.item)])
        side = ""
        if piece.item.suits_one_hand and not RULES[action].two_hands and self.chance(0.2):
            side = self.choose(("left", "right"))
        if action != "lift" and not side and self.chance(0.25):
            self.step(actor, "pick up", piece)
        self.step(actor, action, piece, side=side)
        self.finish(actor, piece)

    def add_pour(self, actor: Actor) -> None:
        source, target = self.piece(actor, _pours), self.piece(actor, _receives)
        if source.item.category in SHAKEN and self.chance(0.25):
            self.step(actor, "shake", source)
        self.step(actor, "pour", source, target)
        self.finish(actor, source)
        if self.chance(0.3):
            self.add_stir(actor, target)
        if "drink" in uses_of(target.item) and self.chance(0.6):
            self.step(actor, "drink", target)
            self.finish(actor, target)

    def add_stir(self, actor: Actor, vessel: Piece | None = None) -> None:
        vessel = vessel or self.piece(actor, _receives)
        tool = self.piece(actor, lambda item: _stirs(item, vessel.item))
        self.step(actor, "stir", tool, vessel)
        self.finish(actor, tool)

    def add_stack(self, actor: Actor) -> None:
        action, fits = self.choose((("put on", _stands_on), ("put in", _lies_in)))
        base = self.piece(actor, lambda base: any(fits(item, base) for item in self.items))
        piece = self.piece(actor, lambda item: fits(item, base.item), but=base)
        if self.chance(0.4):
            self.step(actor, self.choose(("pick up", "inspect")), piece)
        self.step(actor, action, piece, base)
        piece.free = base.free = False

    def add_busy(self, actor: Actor) -> None:
        """Both hands at once."""
        action, side = self.choose(("pour", "pour", "stir", "shake", "drink")), self.choose(("left", "right", ""))
        if action in ("pour", "stir"):
            held = self.piece(actor, lambda item: _receives(item) and item.category in CUPS)
            piece = self.piece(actor, _pours if action == "pour" else lambda item: _stirs(item, held.item))
            self.step(actor, "hold", held, side=side)
            self.step(actor, action, piece, held, together=True)
            self.clauses[-1] = self.clauses[-1].replace(f"the {held.item.noun}", "it")
        else:
            piece = self.piece(actor, lambda item: item.suits_one_hand and action in uses_of(item))
            other = "drink" if action == "shake" and self.chance(0.3) else "hold"
            held = self.piece(actor, lambda x: x.suits_one_hand and other in ("hold", *uses_of(x)), but=piece)
            self.step(actor, action, piece, side=side)
            self.step(actor, other, held, together=True)
        self.finish(actor, piece)
        if action in ("pour", "stir") and self.chance(0.6):
            self.step(actor, "drink", held)
        self.finish(actor, held)

    def add_give(self, actor: Actor, partner: Actor) -> None:
        piece = self.new_piece(actor, lambda item: item.suits_one_hand)
        self.step(actor, "give", piece, partner=partner)
        self.step(partner, self.choose(uses_of(piece.item) or ["inspect"]), piece)
        self.step(partner, "put down", piece)
        piece.free = False

    def add_serve(self, actor: Actor, partner: Actor) -> None:
        source = self.piece(actor, _pours)
        cup = self.new_piece(partner, lambda item: _receives(item) and item.category in CUPS)
        cup.users.append(actor.name)
        self.step(actor, "pour", source, cup)
        self.finish(actor, source)
        self.step(partner, "drink", cup)
        self.finish(partner, cup)

    def add_clink(self, actor: Actor, partner: Actor) -> None:
        if self.pieces:
            raise NoRoom  # it opens a shot, so that no other cup is on the table yet
        one = self.new_piece(actor, lambda item: item.category == "wineglass")
        other = Piece(f"{one.name}.001", one.item, [partner.name])
        self.pieces.append(other)
        self.tasks.append(Task("clink", one.name, actor.name, other.name, partner.name))
        self.clauses.append(f"{actor.name} and {partner.name} clink glasses")
        for drinker, glass in ((actor, one), (partner, other)):
            if self.chance(0.7):
                self.step(drinker, "drink", glass)
            self.finish(drinker, glass)
            glass.free = False


def write_script(
    rng: np.random.Generator, items: Sequence[Item], actors: Sequence[Actor], kind: str, count: int, tidy: bool = False
) -> Script:
    """Return `count` steps over at least two props, of the kind "plain", "busy" or "pair", or raise NoRoom."""
    script = Script(rng, items, actors, tidy)
    solos = [*[script.add_use] * 5, *[script.add_pour] * 2, script.add_stir, *[script.add_stack] * (0 if tidy else 2)]
    if kind != "plain" and count >= 5 and script.chance(0.3):
        script.choose(solos)(script.choose(actors))
    if kind == "busy":
        script.add_busy(actors[0])
    elif kind == "pair":
        script.choose((script.add_give, script.add_serve, script.add_clink))(*rng.permutation(np.array(actors)))
    while len(script.tasks) < count:
        before = len(script.tasks)
        try:
            script.choose(solos)(script.choose(actors))
        except NoRoom:
            if not tidy or not script.pieces:
                raise
            del script.tasks[before:], script.clauses[before:]  # the table is full, so do something else
    if any(task.together for task in script.tasks[count : count + 1]):
        raise NoRoom
    del script.tasks[count:], script.clauses[count:]
    tasks = script.tasks
    shown = {"busy": any(task.together for task in tasks), "pair": len({task.performer for task in tasks}) > 1}
    if len({task.prop for task in tasks}) < 2 or not shown.get(kind, True):
        raise NoRoom
    return script


def uses_of(item: Item) -> list[str]:
    """Return the actions that suit a prop's category, and that its labels let the judges see."""
    return [use for use in USES.get(item.category, ()) if all(name in item.label for name in RULES[use].needs)]


def plain_actions(item: Item) -> list[str]:
    if item.cavity > SHALLOWEST or item.category in ("teapot", "pitcher"):
        return ["lift", "pass"]
    return ["lift", "pass", "inspect", *(["offhand"] if item.suits_one_hand else [])]


def _pours(item: Item) -> bool:
    return item.category in POURERS and "opening" in item.label


def _receives(item: Item) -> bool:
    return item.category in RECEIVERS and item.cavity > SHALLOWEST


def _stirs(item: Item, vessel: Item) -> bool:
    width, longest = np.sort(item.size)[1:]
    dips = longest > min(vessel.cavity, 2 * SHALLOWEST) + GRIP_LENGTH
    return item.category in STIRRERS and width < vessel.opening_radius and dips


def _stands_on(item: Item, base: Item) -> bool:
    fits = (np.sort(item.size[:2]) < np.sort(base.size[:2])).all() and item.category not in (base.category, "ball")
    steady = base.size[2] < base.size[:2].max() and item.size[2] < 2 * base.size[:2].min()
    return base.category in FLAT_TOPPED and bool(fits and steady)


def _lies_in(item: Item, base: Item) -> bool:
    """There is room for fingers beside it."""
    fits = item.size[:2].max() < 1.3 * base.opening_radius
    return base.category in ("bowl", "fryingpan") and _receives(base) and item.category in SMALL_THINGS and bool(fits)
