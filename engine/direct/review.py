"""The check of a revised clip's frames. What the earlier clip had wrong there already is not the revision's fault."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..check.check import LIMITS, RATE, check
from ..clip import Check, Clip
from ..language.plan import Plan
from ..motion.schedule import Schedule
from .displace import Cargo
from .replay import Replay
from .revision import Revision

MARGIN = 0.15  # seconds round the changed frames
WORSE = 1.1  # how many times its earlier value a figure may be, which leaves room for resampling


@dataclass(frozen=True, eq=False)
class Reviewer:
    before: Schedule  # with the scene, and no strips
    plan: Plan

    def schedule(self, clip: Clip) -> Schedule:
        staged = {"": clip.stage.performer} | {partner.name: partner for partner in clip.stage.partners}
        scene = self.before.scene
        cast = {
            who: one.blocked(own.blocking) if (own := staged.get(who)) else one for who, one in scene.performers.items()
        }
        return Replay(clip, replace(scene, performers=cast), self.plan, len(clip.steps)).schedule(self.before)

    def cargo(self, clip: Clip) -> Cargo:
        return [(upper.name, lower.name, since, until) for upper, lower, since, until in self.schedule(clip).cargo]

    def during(self, clip: Clip, first: float, last: float) -> Check:
        """Return the check of a clip between two times."""
        first, last = max(first - MARGIN, 0), min(last + MARGIN, (clip.frame_count - 1) / clip.fps)
        schedule = self.schedule(clip)
        return check(schedule.scene, schedule.planned(np.arange(np.ceil(first * RATE), last * RATE + 1e-6) / RATE))

    def review(self, revision: Revision, earlier: Clip) -> Check:
        """Return the check of the frames that a revision of a clip has touched."""
        if not len(frames := np.flatnonzero(revision.touched)):
            return Check({})
        found = self.during(revision.clip, *frames[[0, -1]] / earlier.fps)
        if not found.faults:
            return found
        return new_faults(found, self.during(earlier, *revision.origins[frames[[0, -1]]] / earlier.fps))


def new_faults(found: Check, known: Check) -> Check:
    """Return a check without its faults, if a known one has all of them and is about as bad."""
    beyond = [name for name, (limit, worse, _) in LIMITS.items() if worse(found.figures[name], limit) != limit]

    def is_worse(name: str) -> bool:
        limit, worse, _ = LIMITS[name]
        allowed = worse(limit, known.figures.get(name, limit) * (WORSE if worse is max else 1 / WORSE))
        return bool(worse(found.figures[name], allowed) != allowed)

    goals = set(found.faults[len(beyond) :]).difference(known.faults)
    return found if goals or any(map(is_worse, beyond)) else replace(found, faults=())


def combined(earlier: Check, later: Check) -> Check:
    """Return the check of a whole clip, from the earlier one's and that of its changed frames."""
    figures = earlier.figures | later.figures
    for name in LIMITS.keys() & earlier.figures.keys() & later.figures.keys():
        figures[name] = LIMITS[name][1](earlier.figures[name], later.figures[name])
    return Check(figures, tuple(dict.fromkeys((*earlier.faults, *later.faults))))
