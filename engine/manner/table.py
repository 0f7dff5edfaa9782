"""Each manner's traits at an amount of 1. Hesitating, and doing a thing without looking, are rows like the rest."""

from __future__ import annotations

from collections.abc import Iterable

from .traits import ArmPose, Clock, Force, Gaze, Pose, Rocking, Spacing, Traits, Unrest

MOST_AMOUNT = 1.5  # of all a step's manners together. More is shared out, since no back bends twice as far

MANNERS = {
    # A slump with a hanging head. Every move is heaved in two goes, sags, and ends by being let fall.
    "tired": Traits(
        Spacing(
            reach=Clock(1.15, ((0.2, 0.24), (0.42, 0.43), (0.56, 0.47), (0.8, 0.72))),
            carry=Clock(1.3, ((0.3, 0.36), (0.52, 0.42), (0.78, 0.68))),
            landing=Clock(0.85, ((0.4, 0.28), (0.75, 0.6))),
            stroke=Clock(1.2, ((0.3, 0.36), (0.52, 0.42), (0.78, 0.68))),
            leaving=Clock(1.05, ((0.3, 0.24), (0.7, 0.62))),
        ),
        Force(
            pace=-0.33, opening=-0.5, stroke=-0.1, flagging=0.3, dwell=0.4, linger=0.5, rise=-0.13, thud=1.2, flow=-0.7
        ),
        Unrest(sag=0.05, droop=12, sway=0.003, curl=6),
        Pose(bow=24, hinge=-3, slant=4, knees=0.03, crane=12, nod=24, tilt=7, shrug=-9, hunch=14),
        Rocking(breath=2.6, breath_seconds=4.2, weight=0.006, head=2, seconds=(3.5, 6.0)),
        Gaze(stare=1, away=0.45, seconds=3.6, aside=8, up=-65),
    ),
    # Squared up, with a fist. Moves gather speed and stop dead, and the prop is raised and slammed down.
    "angry": Traits(
        Spacing(
            reach=Clock(0.95, ((0.4, 0.2), (0.72, 0.56))),
            carry=Clock(0.9, ((0.35, 0.2), (0.7, 0.6))),
            landing=Clock(1.1, ((0.35, 0.3), (0.68, 0.45), (0.86, 0.7))),
            stroke=Clock(0.95, ((0.4, 0.2), (0.72, 0.56))),
            leaving=Clock(1.0, ((0.3, 0.45),)),
        ),
        Force(
            pace=0.5,
            flow=-3,
            opening=0.45,
            stroke=0.3,
            dwell=0.14,
            linger=0.3,
            tightness=1,
            rise=0.1,
            wind_up=0.1,
            overshoot=0.025,
            thud=2.4,
        ),
        Unrest(tremor=0.0005, steadiness=0.6, curl=38),
        Pose(bow=-2, hinge=12, knees=0.02, crane=18, nod=9, shrug=11, hunch=5, thrust=10),
        Rocking(breath=1.5, breath_seconds=1.5),
        Gaze(stare=1),
        ArmPose((0.15, 0.12, -0.33), (-0.2, 0.9, -0.3), (-1, -0.2, 0), (1.6, -1.6, 0), curl=1),
    ),
    # Leaning in on bent knees, breath held, the free hand hovering. Moves are even, and creep up on their ends.
    "careful": Traits(
        Spacing(
            reach=Clock(1.3, ((0.16, 0.3), (0.42, 0.6), (0.72, 0.8))),
            carry=Clock(1.1, ((0.19, 0.22), (0.62, 0.6))),
            landing=Clock(1.35, ((0.18, 0.26), (0.45, 0.6), (0.75, 0.81))),
            stroke=Clock(1.15, ((0.19, 0.22), (0.62, 0.6))),
            leaving=Clock(1.25, ((0.25, 0.24), (0.7, 0.6))),
        ),
        Force(pace=-0.42, flow=-1.5, opening=0.2, stroke=-0.2, dwell=0.35, linger=0.25, thud=-0.1),
        Unrest(steadiness=0.85, curl=-8),
        Pose(bow=4, hinge=17, knees=0.05, crane=4, nod=-7, tilt=-6, shrug=3),
        Rocking(breath=-0.4, breath_seconds=3.9),
        Gaze(stare=1),
        ArmPose((0.05, 0.27, -0.22), (-0.3, 1, 0.15), (-0.8, -0.1, -0.55), (0.8, -0.6, -1.6), curl=-0.25),
    ),
    # Hip-shot and leaning back, a hand on the hip, barely looking. Moves swoop wide and run into each other.
    "casual": Traits(
        Spacing(
            reach=Clock(1.0, ((0.35, 0.42),)),
            carry=Clock(1.0, ((0.3, 0.38),)),
            landing=Clock(0.9),
            stroke=Clock(1.0, ((0.3, 0.45),)),
        ),
        Force(pace=0.12, flow=0.25, opening=-0.3, stroke=-0.05, swing=0.34, rise=0.06, roll=11, thud=0.5),
        Unrest(sway=0.003, wobble=1.5, droop=4),
        Pose(bow=-3, hinge=-5, slant=-3, twist=-4, weight=0.07, hip=9, nod=-5, tilt=10, shrug=-3),
        Rocking(weight=0.004, seconds=(3.0, 5.0)),
        Gaze(away=0.85, seconds=3.4, aside=42, up=6),
        ArmPose((0.0, -0.02, -0.37), (-0.12, 0.75, -0.65), (-1, -0.1, 0.05), (2.5, -1.2, 0)),
    ),
    # Shoulders up and a hand at the chest, with darting looks. Moves start, shy off and start again, and shake.
    "nervous": Traits(
        Spacing(
            reach=Clock(1.9, ((0.3, 0.56), (0.38, 0.58), (0.5, 0.38), (0.6, 0.39), (0.76, 0.72), (0.83, 0.73))),
            carry=Clock(1.35, ((0.24, 0.34), (0.38, 0.35), (0.58, 0.6), (0.7, 0.61))),
            landing=Clock(1.6, ((0.24, 0.42), (0.33, 0.43), (0.5, 0.7), (0.64, 0.58), (0.72, 0.59))),
            stroke=Clock(1.35, ((0.24, 0.34), (0.38, 0.35), (0.58, 0.6), (0.7, 0.61))),
            leaving=Clock(0.85, ((0.3, 0.45),)),
        ),
        Force(pace=0.25, flow=-1.5, opening=-0.2, stroke=-0.15, unevenness=0.12, dwell=0.1, rise=-0.05),
        Unrest(tremor=0.0024, fidget=7),
        Pose(bow=7, hinge=-4, knees=0.015, crane=5, shrug=17, hunch=8),
        Rocking(breath=0.8, breath_seconds=1.1, weight=0.006, back=0.6, seconds=(0.9, 1.8)),
        Gaze(away=0.5, seconds=1.15, aside=58, up=2, alternates=True),
        ArmPose((-0.08, 0.21, -0.15), (-0.7, 0.05, 0.7), (-0.25, -1, -0.1), (1.0, -0.3, -2), curl=0.55, stirs=0.005),
    ),
    # Swaying, with a lolling head and an arm out for balance. A reach misses and corrects, and a carry weaves.
    "drunk": Traits(
        Spacing(
            reach=Clock(1.9, ((0.42, 0.9), (0.5, 0.89), (0.66, 0.58), (0.75, 0.62))),
            carry=Clock(1.2, ((0.28, 0.22), (0.5, 0.58), (0.72, 0.72))),
            landing=Clock(1.2, ((0.3, 0.42), (0.62, 0.56))),
            stroke=Clock(1.2, ((0.3, 0.18), (0.55, 0.62), (0.72, 0.56))),
            leaving=Clock(1.1, ((0.4, 0.55),)),
        ),
        Force(
            pace=-0.16,
            opening=0.5,
            stroke=0.1,
            unevenness=0.25,
            dwell=0.15,
            linger=0.15,
            swing=0.15,
            weave=0.22,
            miss=0.13,
            overshoot=0.06,
            roll=12,
            thud=1.1,
        ),
        Unrest(sway=0.02, wobble=5, droop=3),
        Pose(bow=3, hinge=-2, slant=3, knees=0.018, tilt=5, nod=2, shrug=-4),
        Rocking(weight=0.05, back=13, head=16, seconds=(2.2, 3.8)),
        arm=ArmPose((0.3, 0.05, -0.39), (0.8, 0.25, -0.5), (-0.5, 0, -0.85), (0.4, -1.5, -0.6), -0.15, stirs=0.045),
    ),
    # The body holds back, and the head tips.
    "hesitant": Traits(pose=Pose(hinge=-3, crane=-4, tilt=6, shrug=5), gaze=Gaze(stare=1)),
    # The hand opens wide, comes down beside the prop, and feels its way in.
    "unseeing": Traits(
        Spacing(reach=Clock(1.45, ((0.36, 0.66), (0.5, 0.72), (0.64, 0.7), (0.8, 0.8)))),
        Force(opening=0.4, miss=0.045, dwell=0.12),
        pose=Pose(twist=6),
        gaze=Gaze(away=1, aside=50, up=4),
    ),
}


def amounts_of(manners: Iterable[tuple[str, float]], hesitation: float, looks: bool) -> dict[str, float]:
    """Return how much a step has of each row of MANNERS, leaving out those that it lacks."""
    named = dict(manners)
    share = MOST_AMOUNT / max(sum(named.values()), MOST_AMOUNT)
    amounts = {name: share * amount for name, amount in named.items()}
    amounts |= {"hesitant": min(hesitation, MOST_AMOUNT), "unseeing": float(not looks)}
    return {name: amount for name, amount in amounts.items() if amount > 0}
