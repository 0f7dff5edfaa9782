"""Sampled reaches and releases, bent to meet their grasps and to clear everything on the way."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ...grasp.search import Grasp
from ...grasp.surroundings import Surroundings
from ...hand.joints import Posture
from ...hand.skeleton import Side, other_side
from ..performance import Approach
from ..reach import blockage, repaired
from .cue import Cue
from .grasping import grasps_among, wishes_of
from .models import Samples
from .tracks import hand_path, hand_spline, pinned

REACHES, RELEASES, SECOND_WAYS = 20, 6, 6  # samples in a batch
GRASPS_TRIED, WAYS_TRIED = 3, 2


def _way_in(
    cue: Cue, samples: Samples, rows: list[int], side: Side, grasp: Grasp, surroundings: Surroundings
) -> Approach | None:
    """The clearest of some samples' paths that can be repaired. A release is a way in, played backwards."""
    prop, body, start = cue.performance.workspace.prop, cue.performance.bodies[side], cue.situation.hands[side]
    leaves = cue.kind.verb == "release"
    drawn = [samples.hand(row, side)[:: -1 if leaves else 1] for row in rows]
    paths = [
        pinned(hand_path(postures, samples.seconds(row)), None if leaves else start, grasp.posture)
        for postures, row in zip(drawn, rows)
    ]
    for number in np.argsort(blockage(prop, body, surroundings, paths))[:WAYS_TRIED] if len(rows) > 1 else [0]:
        seconds = cue.seconds(samples, rows[number])
        if path := repaired(prop, body, surroundings, paths[number], round(30 * seconds)):
            return Approach(side, grasp, path, seconds, drawn[number])
    return None


def _approach(
    cue: Cue, samples: Samples, row: int, side: Side, grasp: Grasp, surroundings: Surroundings
) -> Approach | None:
    """By the sample's own path, or else by one that is drawn again with the settled grasp held as its end."""
    if approach := _way_in(cue, samples, [row], side, grasp, surroundings):
        return approach
    end, columns = samples.values[row, -1].copy(), cue.view.columns(side)
    end[columns] = cue.view.frames(cue.situation.pose[None], {side: grasp.posture})[0, columns]
    return _way_in(cue, cue.draw(SECOND_WAYS, end), list(range(SECOND_WAYS)), side, grasp, surroundings)


def _note(cue: Cue, approach: Approach, drawn_end: Posture | None = None) -> None:
    """`drawn_end` is the grasp as GraspVAE decoded it, before the solver settled it."""
    assert approach.draft
    times = np.linspace(0, 1, len(approach.draft))
    cue.cleanup.of_hand(pinned(hand_spline(approach.draft), None, drawn_end)(times), approach.path(times))


def _alone(cue: Cue, samples: Samples, side: Side) -> Iterator[tuple[tuple[Approach, Posture], ...]]:
    performance, ends = cue.performance, samples.ends(side)
    room = surroundings = performance.surroundings(side)
    if cue.kind.name == "join":
        room = performance.with_way_out(surroundings, other_side(side)) if cue.errand.hold.pair else surroundings
    for row, grasp in islice(grasps_among(cue, side, ends, wishes_of(cue, side), room), GRASPS_TRIED):
        if approach := _approach(cue, samples, row, side, grasp, surroundings):
            yield ((approach, ends.snapped[row : row + 1]),)


def _together(cue: Cue, samples: Samples, side: Side, other: Side) -> Iterator[tuple[tuple[Approach, Posture], ...]]:
    performance, ends = cue.performance, {hand: samples.ends(hand) for hand in (side, other)}
    surroundings = performance.surroundings(side)
    for row, first in islice(grasps_among(cue, side, ends[side], wishes_of(cue, side), surroundings), WAYS_TRIED):
        beside = performance.beside(surroundings, side, first.posture)
        for mate, second in islice(
            grasps_among(cue, other, ends[other], wishes_of(cue, other, first), beside), WAYS_TRIED
        ):
            if not (helper := _approach(cue, samples, mate, other, second, beside)):
                continue
            if lead := _approach(
                cue, samples, row, side, first, performance.beside(surroundings, other, second.posture)
            ):
                helper = replace(helper, seconds=lead.seconds)
                yield (lead, ends[side].snapped[row : row + 1]), (helper, ends[other].snapped[mate : mate + 1])
            break


def reach(cue: Cue) -> bool:
    sides, samples = cue.situation.movers(cue.kind), cue.draw(REACHES)
    found = next(_alone(cue, samples, *sides) if len(sides) == 1 else _together(cue, samples, *sides), ())
    for approach, drawn_end in found:
        _note(cue, approach, drawn_end)
    if found:
        cue.performance.take(*(approach for approach, _ in found))
    return bool(found)


def release(cue: Cue) -> bool:
    performance, samples, ways = cue.performance, cue.draw(RELEASES), []
    for side in cue.situation.movers(cue.kind):
        way = _way_in(
            cue, samples, list(range(RELEASES)), side, performance.grasps[side], performance.surroundings(side)
        )
        if way is None:
            return False
        ways.append(way)
    for way in ways:
        _note(cue, way)
    performance.withdraw(*ways, briefly=cue.kind.name == "loosen")
    return True
