"""Which takes a transfer keys, and what becomes of the strips that earlier transfers left on the character."""

from __future__ import annotations

import uuid
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import bpy
import numpy as np

from ...engine.body.anatomy import Anatomy
from ...engine.errors import HandfulError
from ...engine.hand.skeleton import Side
from .. import names
from ..bake.transaction import Transaction
from ..curves import bone_in, strip_curves
from ..scene.hands import usable_rigs
from ..scene.units import metres_per_unit
from ..takes import history
from ..takes.record import Actor, Take
from .actions import ARMS, HANDS
from .layer import is_edited, is_overlaid, transferred

HAND_ID = "handful_id"  # on a floating hand that has been transferred. Saved files depend on it: never rename it

Frames = tuple[float, float]  # the first and the last, which may be infinite


@dataclass(frozen=True, eq=False)
class Chain:
    """One performer's shares of takes that have floating hands in common. They get a track of their own."""

    takes: list[Take]  # in the order of their starts, each with that one actor
    partners: list[Actor]  # the other actors of those takes

    @property
    def characters(self) -> set[bpy.types.Object]:
        return {take.character for take in self.takes if take.character}

    @property
    def rigs(self) -> set[bpy.types.Object]:
        return {rig for take in self.takes for rig in take.rigs}

    @property
    def sides(self) -> set[Side]:
        return {side for take in self.takes for side in take.moved}

    def holds(self, side: Side) -> list[Frames]:
        """Return when one hand has a prop. One that has it at the end of its last take keeps it."""
        takes = [take for take in self.takes if side in take.moved]
        holds = [(take, hold) for take in takes for hold in take.holds if hold.side == side]
        return [(h.first, np.inf if take is takes[-1] and h.last >= take.end else h.last) for take, h in holds]

    @property
    def frames(self) -> Frames:
        ends = [last for side in self.sides for _, last in self.holds(side)]
        return self.takes[0].start, max([*ends, *(take.end for take in self.takes)])

    def hand_ids(self, transaction: Transaction) -> str:
        """Return what a strip remembers this chain by. Hands that have no ID yet are given one."""
        for rig in self.rigs:
            if HAND_ID not in rig:
                rig[HAND_ID] = uuid.uuid4().hex
                transaction.on_failure(partial(rig.pop, HAND_ID))
        return " ".join(sorted(rig[HAND_ID] for rig in self.rigs))


@dataclass(frozen=True, eq=False)
class Lineup:
    chains: list[Chain]  # the chosen one, and those of the other arm that share the back with it
    replaced: list[bpy.types.NlaStrip]
    kept: dict[bpy.types.NlaStrip, Frames]  # these go on playing, untouched, and pose an arm in those frames

    @property
    def takes(self) -> list[Take]:
        return sorted((take for chain in self.chains for take in chain.takes), key=lambda take: take.start)

    @property
    def partners(self) -> list[Actor]:
        return [actor for chain in self.chains for actor in chain.partners]


def chains_of(shot: list[Take]) -> list[Chain]:
    """Return the chains of the takes that are in the shot, that of the latest take first."""
    left, chains = history.by_performer(shot), []
    while left:
        members = [left.pop()]
        for member in members:
            members += [take for take in left if take.rigs & member.rigs]
            left = [take for take in left if take not in members]
        own = {take.actors[0] for take in members}
        partners = [actor for take in shot if own & {*take.actors} for actor in take.actors if actor not in own]
        chains.append(Chain(sorted(members, key=lambda take: take.start), partners))
    return chains


def chosen_chain(context: bpy.types.Context, armature: bpy.types.Object, chains: list[Chain]) -> Chain:
    """Return the chain of the selected hand or prop, or else of the last take of all.

    Of a take with several performers, that is the character's own share, or else the one that was made nearest to it.
    """
    if not chains:
        raise HandfulError("There is no take to transfer yet, so generate one first.")
    selected = set(context.view_layer.objects.selected)
    if picked := next((chain for chain in chains if selected & chain.rigs), None):
        return picked
    of_props = (chain for chain in chains if any(selected & {*take.selection, *take.handled} for take in chain.takes))
    picked, where = (
        next(of_props, chains[0]),
        np.array(armature.matrix_world.translation) * metres_per_unit(context.scene),
    )

    def remoteness(chain: Chain) -> tuple[bool, float]:
        place = chain.takes[-1].actors[0].place
        return armature not in chain.characters, float(np.linalg.norm(where[:2] - place[:2])) if place else np.inf

    shares = [chain for chain in chains if any(take.actors[0] in picked.partners for take in chain.takes)]
    return min([picked, *shares], key=remoteness)


def changed_chain(armature: bpy.types.Object, chains: list[Chain], changed: list[Take]) -> Chain | None:
    """Return the chain to key again when some of a character's takes have come or gone; None if none is left."""
    actors = [actor for take in changed for actor in take.actors]
    rigs = {rig for actor in actors if actor.character == armature for rig in actor.rigs}

    def performs(take: Take) -> bool:
        """Return whether a character performs a take. A take of floating hands does if the user has transferred it."""
        return take.character == armature or (take.character is None and take.actors[0] not in actors)

    return next((chain for chain in chains if chain.rigs & rigs and any(map(performs, chain.takes))), None)


def past_edits(
    armature: bpy.types.Object, anatomy: Anatomy, chain: Chain, shot: list[Take], changed: list[Take]
) -> tuple[Chain, list[bpy.types.NlaStrip]]:
    """Return the takes of a chain that are to be keyed, and the edited strips of the others, which go on playing.

    An edited strip gives way all the same if one of its takes has left the shot or is cut short.
    """
    arriving = {actor for take in changed if take in shot for actor in take.actors}
    leaving = history.by_performer([take for take in changed if take not in shot])
    kept: list[bpy.types.NlaStrip] = []
    takes = chain.takes
    for strip in filter(is_edited, transferred(armature)):
        arms = arms_of(anatomy, strip)
        if _owner(strip, arms, [chain]) is None:
            continue
        shared = [take for take in (*takes, *leaving) if arms & {*take.moved} and take.start < strip.frame_end]
        earlier = [take for take in shared if take.actors[0] not in arriving and take.end > strip.frame_start]
        cut = any(
            take.end < strip.frame_end or take.start <= strip.frame_start
            for take in shared
            if take.actors[0] in arriving
        )
        if not cut and not any(take in leaving and take.end <= strip.frame_end for take in earlier):
            takes, kept = [take for take in takes if take not in earlier], [*kept, strip]
    return (replace(chain, takes=takes), kept) if takes else (chain, [])


def strips_of(armature: bpy.types.Object, takes: list[Take]) -> list[bpy.types.NlaStrip]:
    """Return the strips on a character that were made from its shares of some takes."""
    shares = [take for take in history.by_performer(takes) if take.character == armature]
    return [
        strip
        for strip in transferred(armature)
        if any(
            _overlap(strip_frames(strip), (take.start, take.end))
            and rig.get(HAND_ID) in strip.action.get(HANDS, "").split()
            for take in shares
            for rig in take.rigs
        )
    ]


def line_up(
    context: bpy.types.Context,
    armature: bpy.types.Object,
    anatomy: Anatomy,
    chosen: Chain,
    chains: list[Chain],
    spared: Collection[bpy.types.NlaStrip] = (),
) -> Lineup:
    """Return the takes to put on a character, and the strips that stay.

    The other arm's untouched transfer is solved again along with the chosen takes, if they overlap in time.
    """
    strips = transferred(armature)
    arms = {strip: arms_of(anatomy, strip) for strip in strips}
    owners = {strip: _owner(strip, arms[strip], chains) for strip in strips}
    solved = [chosen]
    for chain in (chain for chain in chains if chain is not chosen and chain in owners.values()):
        _check_arms_free(armature, chain, chosen)
        own = [strip for strip in strips if owners[strip] is chain]
        untouched = not any(is_edited(strip) or is_overlaid(armature, strip) for strip in own)
        other_arm = not any(chain.sides & each.sides for each in solved)
        if untouched and other_arm and _overlap(chain.frames, chosen.frames) and _is_whole(context, chain):
            solved.append(chain)

    def gives_way(strip: bpy.types.NlaStrip) -> bool:
        in_the_way = _overlap(strip_frames(strip), chosen.frames)
        if owners[strip] not in (None, *solved):
            return False
        if is_edited(strip):
            return in_the_way and (owners[strip] is chosen or bool(arms[strip] & chosen.sides))
        return in_the_way or owners[strip] is not None  # without an owner, its take was replaced or deleted

    replaced = [strip for strip in strips if strip not in spared and gives_way(strip)]
    kept = {strip: strip_frames(strip) for strip in strips if strip not in replaced}
    for strip in (strip for strip in spared if arms[strip] <= chosen.sides):  # the new takes go on from it
        kept[strip] = strip.frame_start, min(strip.frame_end, chosen.takes[0].start)
    return Lineup(solved, replaced, kept)


def strip_frames(strip: bpy.types.NlaStrip) -> Frames:
    return strip.frame_start, strip.frame_end if strip.extrapolation == "NOTHING" else np.inf


def transferred_hands(scene: bpy.types.Scene, rigs: list[bpy.types.Object]) -> list[bpy.types.Object]:
    """Return those of some floating hands that a character of the scene stands in for."""
    strips = [strip for obj in scene.objects if obj.type == "ARMATURE" for strip in transferred(obj)]
    ids = {each for strip in strips for each in strip.action.get(HANDS, "").split()}
    return [rig for rig in rigs if rig.get(HAND_ID) in ids]


def _overlap(one: Frames, other: Frames) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]


def arms_of(anatomy: Anatomy, strip: bpy.types.NlaStrip) -> set[Side]:
    """Return the sides whose hands are at work in a strip.

    One that does not say has keys only for those arms, and for the control of an idle hand.
    """
    if ARMS in strip.action:
        return {side for side in anatomy.limbs if side in strip.action[ARMS].split()}
    bones = {bone_in(curve.data_path) for curve in strip_curves(strip)}
    return {
        side
        for side, limb in anatomy.limbs.items()
        for control, bone in limb.keyed.items()
        if bone != limb.bones.hand and control in bones
    }


def _owner(strip: bpy.types.NlaStrip, arms: set[Side], chains: list[Chain]) -> Chain | None:
    """Return a strip's chain, found by its hands' IDs.

    Where those hands are gone, or the strip has no IDs, by its name, its arms and its time.
    """
    ids = strip.action.get(HANDS, "").split()
    if found := next((chain for chain in chains if any(rig.get(HAND_ID) in ids for rig in chain.rigs)), None):
        return found
    for chain in (chain for chain in chains if not (ids and chain.rigs)):
        named = names.action("", chain.takes[0].prompt, chain.takes[0].seed) in strip.action.name
        if named and arms <= chain.sides and _overlap(strip_frames(strip), chain.frames):
            return chain
    return None


def _is_whole(context: bpy.types.Context, chain: Chain) -> bool:
    """Return whether the scene still has the hands and the props that a chain is read from."""
    return all(
        set(take.moved) <= usable_rigs(context.scene, take).keys()
        and all(any(obj and obj.name in context.view_layer.objects for obj in prop) for prop in take.props)
        for take in chain.takes
    )


def _check_arms_free(armature: bpy.types.Object, earlier: Chain, chosen: Chain) -> None:
    for side in sorted(earlier.sides & chosen.sides):
        wanted = [*chosen.holds(side), *((take.start, take.end) for take in chosen.takes if side in take.moved)]
        if clashes := [
            max(held[0], each[0]) for held in earlier.holds(side) for each in wanted if _overlap(held, each)
        ]:
            raise HandfulError(
                f'The {side} hand of "{armature.name}" is busy with "{earlier.takes[0].prompt}" at frame '
                f"{min(clashes)}, so use its other hand, or remove that transfer first."
            )
