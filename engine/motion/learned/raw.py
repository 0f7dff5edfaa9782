"""Phrases exactly as the networks draw them, to measure what the clean-up adds."""

from __future__ import annotations

import numpy as np

from ...arrays import frame, rigid
from ...grasp.grips import GRIPS
from ...grasp.search import Grasp
from ...grasp.stability import NO_CONTACTS
from ...hand.skeleton import Side
from ..paths import backwards, placed
from ..performance import Approach
from .cue import Cue
from .fingerwork import BESIDE
from .models import Samples
from .tracks import hand_spline, pinned, spline


def _last_grasp(samples: Samples, side: Side) -> Grasp:
    ends = samples.ends(side)
    grip = list(GRIPS.values())[ends.grips[0]]
    return Grasp(grip, ends.snapped, grip.pad_weights, NO_CONTACTS, 0.0)


def raw(cue: Cue) -> bool:
    """Add the first sample to the performance, whatever is wrong with it."""
    performance, samples = cue.performance, cue.draw(1)
    seconds, pose, verb = cue.seconds(samples, 0), performance.pose, cue.kind.verb
    paths = {side: hand_spline(samples.hand(0, side)) for side in cue.situation.movers(cue.kind)}
    grasps = {side: _last_grasp(samples, side) for side in paths if verb in ("reach", "regrip")}
    paths |= {side: pinned(paths[side], None, grasp.posture) for side, grasp in grasps.items()}
    if verb == "reach":
        performance.take(*(Approach(side, grasp, paths[side], seconds) for side, grasp in grasps.items()))
    elif verb == "release":
        ways = [Approach(side, performance.grasps[side], backwards(path), seconds) for side, path in paths.items()]
        performance.withdraw(*ways, briefly=cue.kind.name == "loosen")
    else:
        curve = spline(samples.prop(0)[0] @ np.linalg.inv(pose))
        start = performance.move_prop(
            lambda time, poses: (
                rigid(frame(curve(time)[:, :3, 0], curve(time)[:, :3, 1]), curve(time)[:, :3, 3]) @ poses
            ),
            seconds,
        )
        for side, path in paths.items():
            if side in performance.grasps:
                performance.slide(side, path, start, seconds, grasps.get(side))
            elif np.ptp(path(np.linspace(0, 1, 9)).position, axis=0).max() > BESIDE:
                performance.free_move(side, start, seconds, placed(path, pose))
        if cue.kind.name == "set down":
            performance.set_down()
    return True
