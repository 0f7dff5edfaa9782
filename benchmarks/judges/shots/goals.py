"""Whether each step reaches its goal, in order and by the right hand.

A goal is a function of the contacts, the step and the first frame that may count. It returns the frames in which it is
reached, or raises Missed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from handful.engine.arrays import UP, Array, dot, length, unit

from ..carrying import UPRIGHT
from ..motion import STILL, angle
from ..rhythm import PAUSE
from ..vessels import AT_LIPS
from .borrowed import BORROWED, Missed, borrowed_goal
from .contacts import TOUCH, Contacts
from .footage import MOVING, Fault, Rigid, Task, runs

RISES = {"pick up": 0.03, "hold": 0.03, "lift": 0.10}  # metres
TOAST_RISE = 0.20  # metres
FINISHED_FIRST = ("drink", "pour", "stir")  # a prop's next step counts only from the end of one of these
POURING_TILT, SIPPING_TILT = 50.0, 30.0  # degrees, as for a clip of one prop
RECEIVING_TILT = 30.0  # degrees by which a vessel may lean while it is filled
SPOUT_ASIDE = 45.0  # degrees between a spout and the way that its vessel tips
SPOUT_LENGTH = 0.01  # metres beyond the opening, from which a labelled tip is a spout
POURING_HEIGHT = (-0.02, 0.20)  # metres of the spout or lip above the target's rim
DIPPED = 0.005  # metres below the rim
CIRCLES = 1.5
SAME_PLACE = 0.03  # metres
HELD_OUT = 0.40  # metres in front of the trunk's middle

Goal = Callable[[Contacts, Task, int], Array]


def _first_run(chosen: Array, start: int, reason: str, frames: int = 1) -> Array:
    """Return the first stretch of at least so many true frames, from `start` on."""
    for run in runs(chosen[start:]):
        if len(run) >= frames:
            return start + run
    early = any(len(run) >= frames for run in runs(chosen))
    raise Missed("it happens only before the step that should come first" if early else reason)


def _carried(contacts: Contacts, prop: str) -> Array:
    return contacts.held(prop) & ~contacts.supported(prop)


def _over_opening(vessel: Rigid, path: Array) -> tuple[Array, Array]:
    """Return (T,) how far a path is outside the circle of a vessel's opening, and (T,) how far above its rim."""
    offsets = vessel.local(path) - vessel.label["opening"]["centre"]
    return length(offsets[:, :2]) - vessel.label["opening"]["radius"], offsets[:, 2]


def _lowest_of_rim(vessel: Rigid) -> Array:
    opening = vessel.label["opening"]
    return vessel.path(opening["centre"]) + opening["radius"] * unit(vessel.up * vessel.up[:, 2:] - UP)


def _raised(contacts: Contacts, task: Task, start: int) -> Array:
    """Every frame counts, since a prop may be held up all through another step."""
    prop, least = contacts.footage.props[task.prop], RISES[task.action]
    rise = (prop.centre[:, 2] - prop.centre[0, 2]) * _carried(contacts, task.prop)
    first = _first_run(rise >= least, start, f"it rises {100 * rise[start:].max():.1f} cm, not {100 * least:.0f}")
    if "opening" in prop.label and prop.tilt[first[0]] > POURING_TILT:
        raise Missed(f"the vessel tilts {prop.tilt[first[0]]:.0f} degrees")
    return start + np.flatnonzero(rise[start:] >= least) if task.action == "hold" else first


def _toast(contacts: Contacts, task: Task, start: int) -> Array:
    prop, fps = contacts.footage.props[task.prop], contacts.footage.fps
    raised = (prop.centre[:, 2] - prop.centre[0, 2] >= TOAST_RISE) & _carried(contacts, task.prop)
    paused = raised & (prop.tilt <= RECEIVING_TILT) & (np.r_[0, length(np.diff(prop.centre, axis=0))] * fps < STILL)
    return _first_run(paused, start, f"it does not pause upright, {100 * TOAST_RISE:.0f} cm up", round(PAUSE * fps))


def _held_out(contacts: Contacts, task: Task, start: int) -> Array:
    body, prop = contacts.footage.bodies[task.performer], contacts.footage.props[task.prop]
    forward = np.array([np.sin(body.heading), -np.cos(body.heading), 0])
    ahead = (prop.centre - body.trunk.bounds[0].mean(axis=0)) @ forward * _carried(contacts, task.prop)
    reason = f"it is not held {100 * HELD_OUT:.0f} cm out for a moment"
    return _first_run(ahead >= HELD_OUT, start, reason, round(PAUSE * contacts.footage.fps))


def _pour(contacts: Contacts, task: Task, start: int) -> Array:
    source, target = (contacts.footage.props[name] for name in (task.prop, task.target))
    label, lip, tipped = source.label, _lowest_of_rim(source), source.tilt >= POURING_TILT
    _first_run(tipped, start, f"it tilts {source.tilt[start:].max():.0f} degrees, not {POURING_TILT:.0f}")
    if length(label["tip"] - label["opening"]["centre"]) > label["opening"]["radius"] + SPOUT_LENGTH:
        lip, downhill = source.path(label["tip"]), -source.poses[:, 2, :3] * [1, 1, 0]
        tipped &= angle(downhill, label["forward"]) <= SPOUT_ASIDE
        _first_run(tipped, start, "it does not tip towards its spout")
    aside = length((lip - target.path(target.label["opening"]["centre"]))[:, :2]) - target.label["opening"]["radius"]
    above = _over_opening(target, lip)[1]
    over = (aside <= 0) & (POURING_HEIGHT[0] <= above) & (above <= POURING_HEIGHT[1]) & (target.tilt <= RECEIVING_TILT)
    best = start + np.where(tipped, aside, np.inf)[start:].argmin()
    reason = f"at best its lip is {100 * aside[best]:.1f} cm outside the rim and {100 * above[best]:.1f} cm above it"
    return _first_run(tipped & over, start, reason, round(PAUSE * contacts.footage.fps))


def _stir(contacts: Contacts, task: Task, start: int) -> Array:
    tool, vessel = (contacts.footage.props[name] for name in (task.prop, task.target))
    along = tool.scatter @ np.linalg.eigh(np.cov(tool.scatter.T))[1][:, -1]
    one, other = (tool.path(tool.scatter[end]) for end in (along.argmin(), along.argmax()))
    tip = np.where((one[:, 2] < other[:, 2])[:, None], one, other)
    aside, above = _over_opening(vessel, tip)
    lowest = np.where(aside < 0, above, np.inf)[start:].min()
    reason = (
        f"its tip stays {1000 * lowest:.0f} mm above the rim" if np.isfinite(lowest) else "its tip is never over it"
    )
    dipped = (aside < 0) & (above < -DIPPED) & (tip[:, 2] > vessel.bottom)
    _first_run(dipped, start, reason)
    frames = start + max(runs(dipped[start:]), key=len)
    offsets = vessel.local(tip)[frames, :2]
    circles = np.ptp(np.unwrap(np.arctan2(*(offsets - offsets.mean(axis=0)).T))) / (2 * np.pi)
    if circles < CIRCLES:
        raise Missed(f"its tip makes {circles:.1f} circles below the rim, not {CIRCLES}")
    return frames


def _drink(contacts: Contacts, task: Task, start: int) -> Array:
    vessel, lips = contacts.footage.props[task.prop], contacts.footage.bodies[task.performer].landmarks["mouth"]
    gap = length(_lowest_of_rim(vessel)[:, None] - lips).min(axis=1)
    _first_run(gap <= AT_LIPS, start, f"the low side of the rim stays {100 * gap[start:].min():.1f} cm from the lips")
    sipping = (gap <= AT_LIPS) & (vessel.tilt >= SIPPING_TILT)
    sipping &= dot(vessel.up, lips.mean(axis=1) - vessel.centre) > 0
    return _first_run(sipping, start, f"it is not tipped {SIPPING_TILT:.0f} degrees at the lips")


def _put(contacts: Contacts, task: Task, start: int) -> Array:
    """Return the frame at which it comes to rest, and the one before, in which the hand still has it."""
    footage, held = contacts.footage, contacts.held(task.prop)
    prop, support = footage.props[task.prop], footage.props.get(task.target, footage.table)
    there = (contacts.gap(prop.name, support.name) < TOUCH) & (prop.steps <= MOVING)
    if task.action == "put in":
        aside, above = _over_opening(support, prop.centre)
        there &= (aside < 0) & (prop.bottom < prop.centre[:, 2] - above)
    elif task.action == "put on":
        centre, (low, high) = support.local(prop.centre), (support.solid.low, support.solid.high)
        there &= (centre > [*low[:2], high[2]]).all(axis=1) & (centre[:, :2] < high[:2]).all(axis=1)
    rests = [run for run in runs(there) if run[0] >= max(start, 1) and not held[run].all()]
    if not rests:
        raise Missed(f"it is not left at rest {'in' if task.action == 'put in' else 'on'} {support.name}")
    frame = rests[0][0]
    if "opening" in prop.label and task.action != "put in" and prop.tilt[frame] > UPRIGHT:
        raise Missed(f"the vessel is left at a tilt of {prop.tilt[frame]:.0f} degrees")
    return np.array([frame - 1, frame])


def _check_back(contacts: Contacts, prop: str, frame: int, earlier: Iterable[tuple[Task, Array]]) -> None:
    """Raise `Missed` unless the prop is where an earlier step last put it, or else where it began."""
    puts = [
        int(frames[-1]) for task, frames in earlier if task.prop == prop and GOALS[task.action] is _put and len(frames)
    ]
    centre = contacts.footage.props[prop].centre
    if (off := length(centre[max(puts, default=0)] - centre[frame])) > SAME_PLACE:
        raise Missed(f"it is left {100 * off:.1f} cm from where it stood")


def _handed(contacts: Contacts, prop: str, start: int, giver: Array, taker: Array) -> Array:
    """Return the frames in which both hands have it in the air, after which the taker has it alone."""
    airborne = ~contacts.supported(prop)
    for shared in runs((giver & taker & airborne)[start:]):
        before, after = start + shared[0] - 1, start + shared[-1] + 1
        if after < len(taker) and giver[before] and taker[after] and not giver[after]:
            return start + shared
    raise Missed("it does not pass from one hand to the other in the air")


def _give(contacts: Contacts, task: Task, start: int) -> Array:
    giver, taker = (contacts.held(task.prop, name) for name in (task.performer, task.partner))
    return _handed(contacts, task.prop, start, giver, taker)


def _offhand(contacts: Contacts, task: Task, start: int) -> Array:
    right, left = (contacts.held(task.prop, task.performer, side) for side in ("right", "left"))
    try:
        return _handed(contacts, task.prop, start, right, left)
    except Missed:
        return _handed(contacts, task.prop, start, left, right)


def _clink(contacts: Contacts, task: Task, start: int) -> Array:
    raised = contacts.held(task.prop, task.performer) & contacts.held(task.target, task.partner)
    for name in (task.prop, task.target):
        raised &= contacts.gap(name, contacts.footage.table.name) > TOUCH
        raised &= contacts.footage.props[name].tilt <= RECEIVING_TILT
    _first_run(raised, start, "they do not each hold their glass up")
    return _first_run(raised & (contacts.gap(task.prop, task.target) < TOUCH), start, "the glasses do not touch")


GOALS: dict[str, Goal] = {
    **dict.fromkeys(RISES, _raised),
    **dict.fromkeys(("put down", "put back", "put on", "put in"), _put),
    **dict.fromkeys(BORROWED, borrowed_goal),
    "toast": _toast,
    "pass": _held_out,
    "pour": _pour,
    "stir": _stir,
    "drink": _drink,
    "give": _give,
    "offhand": _offhand,
    "clink": _clink,
}


def judge_goals(contacts: Contacts, tasks: Sequence[Task]) -> tuple[list[Fault], list[Array]]:
    """Return the faults, and for each step the frames in which its goal is reached: none if it is missed.

    A step's goal counts only from the first frame of the goal before it.
    """
    faults, reached, start, next_start = [], [], 0, 0
    for number, task in enumerate(tasks, 1):
        start, title = start if task.together else next_start, f"step {number}, {task.action} {task.prop}"
        for earlier, frames in zip(tasks, reached):
            if earlier.prop == task.prop and earlier.action in FINISHED_FIRST and len(frames):
                start = max(start, int(frames[-1]))
        try:
            frames = GOALS[task.action](contacts, task, start)
            if task.action == "put back":
                _check_back(contacts, task.prop, frames[-1], zip(tasks, reached))
        except Missed as reason:
            faults.append(Fault(f"goal: {task.action}", f"{title}: {reason}", start))
            reached.append(np.zeros(0, int))
            continue
        next_start = max(next_start, int(frames[0]))
        during = frames
        if task.together and len(reached[-1]) and not len(during := np.intersect1d(frames, reached[-1])):
            faults.append(Fault("goal: while", f"{title}: it does not overlap the step before", int(frames[0])))
        reached.append(frames)
        # A held prop may change hands before or after the step that it is held through.
        checks = [(task, during), *([(tasks[number - 2], during)] if task.together else [])]
        if number < len(tasks) and tasks[number].together:
            continue
        for checked, among in checks:
            if len(among) and contacts.held(checked.prop, checked.performer, checked.side)[among].mean() < 0.5:
                detail = f"{checked.prop} is not in {checked.performer}'s {checked.side} hand".replace("  ", " ")
                faults.append(Fault("goal: wrong hand", f"step {number}: {detail}", int(among[0])))
    return faults, reached
