"""What a manner adds to the path of a reach or a carry, as far as there is room for it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, length, rigid, transform, unit
from ..hand.joints import Posture
from ..hand.paths import HandPath
from ..manner.style import Retiming, Style
from ..maths.easing import arrive, bump, ease
from .timeline import LinkPath
from .transport import DEPTH_TOLERANCE, EASY_STRAIN, Glide, Load

SHARES = (1.0, 0.6, 0.3)  # of a flourish, of which the most that there is room for is used
MISS_WAYS = unit(np.array([(0.9, 0, 0.45), (0.3, -0.1, 1), (0.6, -0.7, 0.3)]))  # outwards, forwards and up
GOES_WIDE, COMES_BACK = (0.05, 0.42), (0.5, 0.8)  # shares of a reach's time
MISS_ROOM, GRAZING = 0.012, 0.0005  # metres that a hand which misses keeps from things, and by which it may lack that
MISS_TIMES = np.linspace(GOES_WIDE[0], COMES_BACK[1], 28)
BOW_SHARE = 0.5  # of a reach's rise or swing, by which a carry bows half way
FULL_TRAVEL = 0.2  # metres of a carry, from which it has a whole wind-up, overshoot and roll
DRAWING_BACK, WOUND_UP, RAISED_UNTIL = 0.3, 0.4, 0.9  # the share of a wind-up that goes backwards; and of the time
OVERSHOOTS_FROM = 0.45  # the share of the time
LONG_PROP = 0.15  # metres from the grip, past which a prop's end would roll too far
BALKS = np.array([(0.05, 0.03), (0.0, 0.05), (-0.04, 0.02), (0.0, -0.04)])  # metres forwards and up, tried in turn
BALK_SECONDS, BALK_OUT, BALK_BACK = 1.3, (0.0, 0.3), (0.45, 0.8)  # and the shares of those in which it moves

Gaps = Callable[[Posture], Array]  # the (T,) metres between a hand in the workspace and all that it could meet


def retimed(path: HandPath, timing: Retiming) -> HandPath:
    return lambda time: path(timing.clock(time))


def missing(path: HandPath, style: Style, outward: Array, forward: Array, gaps: Gaps) -> HandPath:
    """Return a reach that first goes wide of its goal and then corrects, or the same one if it has no room to."""
    if not (metres := style.force.miss * style.boldness):
        return path

    def wide_by(shift: Array) -> HandPath:
        def wide(time: Array) -> Posture:
            postures, shares = path(time), ease(time, *GOES_WIDE) * (1 - ease(time, *COMES_BACK))
            return replace(postures, position=postures.position + shares[:, None] * shift)

        return wide

    least = np.minimum(gaps(path(MISS_TIMES)), MISS_ROOM) - GRAZING
    ways = (wide_by(share * metres * way) for share in SHARES for way in MISS_WAYS @ np.array([outward, forward, UP]))
    return next((way for way in ways if (gaps(way(MISS_TIMES)) > least).all()), path)


def balking(shift: Array, time: Array, poses: Array) -> Array:
    """Return the poses of a false start by a (3,) shift, as a `LinkPath` does."""
    return rigid(np.eye(3), (ease(time, *BALK_OUT) - ease(time, *BALK_BACK))[:, None] * shift) @ poses


@dataclass(frozen=True, eq=False)
class Flourish:
    """A glide with a manner's arc, wind-up and overshoot, as the path of a segment. Its ends are the glide's."""

    glide: Glide
    bow: Array  # (3,) each, in metres
    weave: Array
    wind_up: Array
    overshoot: Array
    roll: Array  # a rotation vector
    share: float = 1.0  # of all those

    @staticmethod
    def of(glide: Glide, style: Style, outward: Array, radius: float) -> Flourish:
        """`radius` is the metres from the grip to the prop's furthest point."""
        force, span, way = style.force, float(length(glide.shift)), unit(glide.shift)
        full = min(span / FULL_TRAVEL, 1)
        wind_up = UP if glide.lands else -DRAWING_BACK * full * way * (not glide.leaves)
        return Flourish(
            glide,
            BOW_SHARE * span * (force.rise * UP + force.swing * outward),
            span * force.weave * outward,
            force.wind_up * wind_up,
            force.overshoot * full * way * (not glide.lands),
            np.radians(force.roll) * full * min(LONG_PROP / radius, 1) * np.cross(UP, outward),
            style.boldness,
        )

    def __call__(self, time: Array, poses: Array) -> Array:
        glide, poses = self.glide, self.glide(time, poses)
        time = glide.clock(time) if glide.clock else time
        gone = arrive(time, peak_at=glide.peak_at)
        half_way = 4 * gone * (1 - gone)
        shifts = (
            half_way[:, None] * self.bow
            + (half_way * np.sin(2 * np.pi * gone))[:, None] * self.weave
            + bump(time, 0, RAISED_UNTIL if glide.lands else WOUND_UP)[:, None] * self.wind_up
            + bump(time, OVERSHOOTS_FROM)[:, None] * self.overshoot
        )
        turns = Rotation.from_rotvec(self.share * half_way[:, None] ** 2 * self.roll).as_matrix()
        pivots = transform(poses, glide.pivot[None])[:, 0]
        return rigid(turns, pivots + self.share * shifts - (turns @ pivots[..., None])[..., 0]) @ poses


def flourished(
    load: Load, flourish: Flourish, before: Array, times: Array, strain: Callable[[Array], Array]
) -> LinkPath:
    """Return as much of a flourish as is clear and in reach. The other arguments are those of `cleared`."""
    shares, worlds = np.linspace(0, 1, len(before)), load.worlds(times)
    plain = flourish.glide(shares, before)
    deepest, hardest = load.depths(plain, *worlds) + DEPTH_TOLERANCE, max(strain(plain).max(), EASY_STRAIN)
    if load.workspace.cargo:
        flourish = replace(flourish, roll=np.zeros(3))
    # What stands at the end, such as the face, stops only the overshoot.
    for each in (flourish, replace(flourish, overshoot=np.zeros(3))) if flourish.overshoot.any() else (flourish,):
        for share in SHARES[: 1 if each.overshoot.any() else None]:
            poses = (way := replace(each, share=share * each.share))(shares, before)
            if strain(poses).max() <= hardest and (load.depths(poses, *worlds, in_a_row=True) <= deepest).all():
                return way
    return flourish.glide
