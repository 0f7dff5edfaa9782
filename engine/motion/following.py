"""Hands that take a prop which has a path of its own, go with it, and let go."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, rigid, transform
from ..errors import DeadEnd
from ..hand.joints import Posture
from ..language.plan import Step
from ..request import HandChoice
from .course import Course, PathErrand
from .easing import ease
from .errand import Errand
from .one_hand import working_slide
from .paths import backwards
from .performance import FIRST_MOMENT, LAG, Approach, Performance
from .prop_path import QUICKEST_REACH, RELEASE_SECONDS, moves
from .taking import PATIENCE, as_it_stands, is_pinched
from .timeline import PropMove, Timeline

SLIDE_SECONDS, SLIDE_HEIGHT = 0.65, 0.05  # that a change of grip takes, and needs under the prop


def _alongside(way: Approach, course: Course, moment: float, seconds: float, leaving: bool) -> Approach:
    """A way in that ends, or out that begins, at a moment. Near the prop it shares the prop's motion."""
    centre, now = course.workspace.prop.centroid, np.linalg.inv(course.at_seconds(np.array([moment]))[0])

    def path(time: Array) -> Posture:
        motion = now @ course.at_seconds(moment + (1 - time) * (seconds if leaving else -seconds))
        share = ease(time, 0.15, 0.65)[:, None]
        turns = Rotation.from_rotvec(share * Rotation.from_matrix(motion[:, :3, :3]).as_rotvec()).as_matrix()
        centres = centre + share * (transform(motion, centre[None])[:, 0] - centre)
        return way.path(time).moved(rigid(turns, centres - turns @ centre))

    return replace(way, path=path, seconds=seconds)


@dataclass
class Follower:
    """One draw of one clip."""

    performance: Performance
    course: Course
    hand: HandChoice
    _free_at: float = FIRST_MOMENT

    def run(self, steps: tuple[Step, ...], holds: tuple[tuple[int, int | None], ...]) -> Timeline:
        performance, course = self.performance, self.course
        timeline, last = performance.timeline, len(course.poses) - 1
        timeline.seconds = last / course.fps
        timeline.prop_moves = [
            PropMove(0, timeline.seconds, lambda time, _: course.at_seconds(time * timeline.seconds))
        ]
        self.hand = next((step.hand for step in steps if step.hand), self.hand)
        planned = Errand.starting(performance, steps, self.hand)
        for (take, release), (again, _) in zip(holds, [*holds[1:], (None, None)]):
            frames = np.arange(take, (last if release is None else release) + 1)
            errand = PathErrand(performance, planned.hold, planned.steps, course, frames)
            given = bool(performance.given)
            if not performance.grasps:
                self._take(errand, take)
            if not given:
                self._settle(errand, returns=release is not None)
            if release is not None:
                self._release(release, again)
        stirs = np.flatnonzero(moves(course.poses, course.workspace.prop.outline)[holds[0][0] :])
        timeline.markers += [("lift", (holds[0][0] + frame + 1) / course.fps) for frame in stirs[:1]]
        return timeline

    def _at(self, frame: int, time: float) -> None:
        self.performance.workspace = self.course.workspace_at(frame)
        self.performance.skip_to(time, self.course.poses[frame])

    def _take(self, errand: PathErrand, frame: int) -> None:
        performance, moment = self.performance, frame / self.course.fps
        self._at(frame, moment)
        approaches = as_it_stands(errand, self.hand)
        seconds = min(performance.reach_seconds(approaches[0]), moment - self._free_at)
        if seconds < QUICKEST_REACH and not performance.timeline.spans:
            for approach in approaches:
                performance.begin(approach.side, approach.grasp.posture, approach.grasp)
            return
        self._at(frame, moment - seconds - 1e-9)  # so that rounding does not put the contact a frame late
        performance.take(
            *(_alongside(way, self.course, moment, seconds - LAG * n, False) for n, way in enumerate(approaches))
        )

    def _settle(self, errand: PathErrand, returns: bool) -> None:
        """A tool that had to be pinched up slides into its working grip, and back again if it is to be put down."""
        performance, course, table = self.performance, self.course, self.course.workspace.table_height
        if table is None or not is_pinched(errand):
            return
        high = errand.frames[course.lowest[errand.frames] > course.lowest[errand.frames[0]] + SLIDE_HEIGHT]
        if len(high) == 0:
            return
        frames = np.arange(high[0], (high[-1] if returns else errand.frames[-1]) + 1)
        if len(frames) / course.fps < SLIDE_SECONDS * (1 + 2 * returns):
            return
        self._at(frames[0], frames[0] / course.fps)
        side, pinch = performance.lead, performance.grasps[performance.lead]
        if slid := working_slide(replace(errand, frames=frames)):
            performance.slide(side, slid[1], frames[0] / course.fps, SLIDE_SECONDS, slid[0])
            if returns:
                performance.slide(
                    side, backwards(slid[1]), frames[-1] / course.fps - SLIDE_SECONDS, SLIDE_SECONDS, pinch
                )
        elif performance.setbacks < PATIENCE:
            raise DeadEnd("the prop cannot slide into its working grip")

    def _release(self, frame: int, again: int | None) -> None:
        performance, course = self.performance, self.course
        moment = frame / course.fps
        time = RELEASE_SECONDS if again is None else 0.45 * (again - frame) / course.fps
        self._at(frame, moment)
        ways = performance.ways_out(list(performance.grasps), briefly=time < 0.7)
        seconds = min(time, ways[0].seconds or time)
        performance.withdraw(
            *(_alongside(way, course, moment, seconds, True) for way in ways), briefly=False, after=-1e-9
        )
        self._free_at = moment + seconds + 1e-6
