"""Segments exactly as the networks sample them, to measure what the clean-up adds."""

from __future__ import annotations

import numpy as np

from ...arrays import frame, rigid
from ...grasp.grips import GRIPS
from ...grasp.search import Grasp
from ...grasp.stability import NO_CONTACTS
from ...hand.paths import backwards, placed
from ...hand.skeleton import Side
from ..builder import Approach
from .context import SegmentContext
from .fingerwork import BESIDE
from .models import SampleBatch
from .tracks import hand_spline, pinned, spline


def _last_grasp(samples: SampleBatch, side: Side) -> Grasp:
    ends = samples.ends(side)
    grip = list(GRIPS.values())[ends.grips[0]]
    return Grasp(grip, ends.snapped, grip.pad_weights, NO_CONTACTS, 0.0)


def raw(context: SegmentContext) -> bool:
    """Add the first sample to the builder, whatever is wrong with it."""
    builder, samples = context.builder, context.sample(1)
    builder.life_seed = None
    seconds, pose, verb = context.seconds(samples, 0), builder.pose, context.kind.verb
    paths = {side: hand_spline(samples.hand(0, side)) for side in context.state.movers(context.kind)}
    grasps = {side: _last_grasp(samples, side) for side in paths if verb in ("reach", "regrip")}
    paths |= {side: pinned(paths[side], None, grasp.posture) for side, grasp in grasps.items()}
    if verb == "reach":
        builder.take(*(Approach(side, grasp, paths[side], seconds) for side, grasp in grasps.items()))
    elif verb == "release":
        ways = [Approach(side, builder.grasps[side], backwards(path), seconds) for side, path in paths.items()]
        builder.withdraw(*ways, briefly=context.kind.name == "loosen")
    else:
        curve = spline(samples.prop(0)[0] @ np.linalg.inv(pose))
        start = builder.move_prop(
            lambda time, poses: (
                rigid(frame(curve(time)[:, :3, 0], curve(time)[:, :3, 1]), curve(time)[:, :3, 3]) @ poses
            ),
            seconds,
        )
        for side, path in paths.items():
            if side in builder.grasps:
                builder.slide(side, path, start, seconds, grasps.get(side))
            elif np.ptp(path(np.linspace(0, 1, 9)).position, axis=0).max() > BESIDE:
                builder.free_move(side, start, seconds, placed(path, pose))
        if context.kind.name == "set down":
            builder.set_down()
    return True
