"""Handling a loose prop, as data: how it is held, where it goes, and what it does there."""

from __future__ import annotations

from dataclasses import replace

from ..grasp.objective import FINGERWARD, PALMWARD, THUMBWARD
from ..grasp.specs import FIST, ON_STICK, ORDINARY, POWER, PRECISION, SIDE_BY_SIDE, GraspSpec
from .primitives import (
    BACKWARD,
    DOWNWARD,
    FORWARD,
    INWARD,
    OUTWARD,
    UPWARD,
    Action,
    Assist,
    Pause,
    Press,
    Stroke,
    Touch,
    Waypoint,
)

ANY = GraspSpec(ORDINARY, ON_STICK)
FINGERTIPS = GraspSpec(ORDINARY | dict.fromkeys(POWER, 1.0), ON_STICK, insist=1.0)
FIRM = GraspSpec(ORDINARY | {name: cost + 1.0 for name, cost in PRECISION.items()}, ON_STICK, insist=0.5)
SHARED = replace(FINGERTIPS, leaves_room=True)
OFFERED = replace(ANY, grips=FINGERTIPS.grips, along=-0.4, leaves_room=True)
VESSEL = GraspSpec(ORDINARY, ON_STICK, insist=6.0, clear=("rim", "inside", "cap", "spout"), purposeful=True)
TOOL = GraspSpec(FIRM.grips, FIST, insist=6.0, along=0.0, purposeful=True, settles=True)
EDGED = replace(TOOL, aims=((FINGERWARD, "forward", 2.0),))
PEN = replace(
    TOOL,
    grips={name: cost + 2.0 for name, cost in ORDINARY.items()} | {"writing": 0.0, "tripod": 0.8},
    stick_grips={"writing": 0.0, "tripod": 0.8},
    towards=("pointing", 0.6),
    aims=((0.62 * FINGERWARD + 0.72 * PALMWARD - 0.3 * THUMBWARD, "pointing", 3.0),),
)
PAIR = GraspSpec(SIDE_BY_SIDE, SIDE_BY_SIDE, purposeful=True, pair=True)
AT_EYES = replace(PAIR, clear=("lens",), aims=((FINGERWARD, "up", 0.5), (FINGERWARD, "forward", 0.5)))
THUMBS = replace(
    PAIR,
    grips={"cradle": -0.5, "lateral": 0.3, "rim": 0.5, "fingertips": 1.0, "large wrap": 1.0},
    presses="thumb",
    aims=((THUMBWARD, "screen", 1.2), (FINGERWARD, "up", 0.6)),
)

RAISED = Waypoint("home", (0.0, -0.03, 0.18), at_target="over", seconds=0.85, gestures=(Pause(0.45),))
IN_FRONT = Waypoint("chest", (0.02, 0.26, 0.0))
LOWERED = Waypoint(
    "chest", (0.08, 0.26, 0.0), leeway=40, play=0.06, seconds=0.8, gestures=(Pause(0.15),), recovers=True
)
STRIKING = Waypoint(
    "table",
    point="tip",
    axis="up",
    along=(
        (-0.7, 0.7, 0.0),
        (-0.9, 0.4, 0.0),
        (-0.4, 0.9, 0.0),
        (-0.7, 0.7, -0.2),
        (-0.9, 0.4, -0.2),
        (-0.8, 0.6, -0.4),
    ),
    roll=("forward", DOWNWARD, 0),
    play=0.1,
    rests=True,
    at_target="on",
)
POISED = replace(
    STRIKING,
    offset=(0.02, -0.02, 0.10),
    leeway=20,
    play=0.05,
    rests=False,
    seconds=0.5,
    gestures=(Pause(0.15),),
    recovers=True,
)
PLUNGING = replace(  # a stab in a reverse grip
    STRIKING,
    point="end",
    axis="pointing",
    along=((0.0, 0.35, -1.0), (-0.25, 0.5, -1.0), (0.25, 0.5, -1.0)),
    roll=None,
    leeway=15,
    gestures=(
        Stroke("blow", 0.8, 1, ((0.1, -0.35, 1.0), 0.15), turn=("pointing", FORWARD, 22), pivot="grip"),
        Pause(0.2),
    ),
)
AIMED = ((-0.15, 1.0, 0.0), (-0.4, 0.9, 0.1), (-0.2, 0.9, 0.35), (-0.5, 0.8, 0.3))
SIGHTED = Waypoint("eyes", (0.0, 0.015, 0.0), "tip", "forward", (FORWARD,), ("up", UPWARD, 0), seconds=1.0)
READING = Waypoint(
    "chest", (0.0, 0.25, 0.04), "centre", "screen", ((0.0, -0.6, 0.8),), ("up", FORWARD, 0), leeway=15, play=0.07
)

# How far a vessel leans as it meets the lips. One that came upright would need the elbow out to the side.
SIPPING = ((-0.1, -0.9, 1.0), (0.0, -0.6, 1.0))
ABOUT_THE_FOREARM = (0.3, -0.6, 0.74), (0.92, 0.39, 0.0)  # two directions across one that is raised towards the eyes

ASIDE = Waypoint("front", (0.26, -0.06, 0.16), gestures=(Pause(0.3),))  # on its hand's own side, out of the other's way
PRESENTED = Waypoint("front", (0.07, -0.03, 0.1), gestures=(Pause(0.1),))
LEANING = ((0.0, 0.2, 1.0), (0.0, 0.33, 1.0), (0.0, 0.45, 1.0))  # the further, the more a rim is ahead of the fingers
RAISED_TO_MEET = Waypoint("meeting", point="lip", axis="up", along=LEANING, toward=FORWARD, seconds=1.05)

# What a prompt can ask for.
NAMED = {
    "lift": Action(ANY, (RAISED,), between_repeats=("put_down",)),
    "hold": Action(ANY, (replace(RAISED, gestures=(Pause(2.0),)),), between_repeats=("put_down",)),
    "grab": Action(replace(FIRM, insist=3.0, stick_grips=FIST | {"fingertips": 0.8}), between_repeats=("let_go",)),
    "put_down": Action(ANY, ending="put down", between_repeats=()),
    "let_go": Action(ANY, ending="let go", between_repeats=("grab",)),
    "pass": Action(
        OFFERED,
        (Waypoint("home", (0.0, 0.31, 0.17), at_target="towards", seconds=1.15, gestures=(Pause(0.7),)),),
        between_repeats=("hold",),
        watched=False,
    ),
    "offhand": Action(SHARED, (IN_FRONT,), ending="hand over", between_repeats=()),
    "inspect": Action(
        FINGERTIPS,
        (
            Waypoint(
                "eyes",
                (0.04, 0.3, -0.15),
                leeway=80,
                play=0.05,
                seconds=1.0,
                gestures=(
                    Stroke("sway", 2.1, turn=(*ABOUT_THE_FOREARM, 44)),
                    Stroke("wave", 1.1, turn=(UPWARD, BACKWARD, 16), shift=(BACKWARD, 0.03)),
                ),
            ),
        ),
    ),
    "drink": Action(
        VESSEL,
        (
            Waypoint(
                "mouth",
                (0.0, 0.003, -0.003),
                "lip",
                "up",
                SIPPING,
                leeway=20,
                seconds=1.15,
                gestures=(Stroke("dwell", 1.6, turn=(UPWARD, BACKWARD, 24), overlap=0.35),),
                narrow_neck=15,
            ),
            replace(LOWERED, axis="up"),
        ),
    ),
    "toast": Action(
        VESSEL,
        (
            Waypoint(
                "home",
                (0.02, 0.12, 0.30),
                play=0.05,
                axis="up",
                seconds=1.05,
                gestures=(Stroke("wave", 0.55, shift=((0.0, 0.7, 0.7), 0.025)), Pause(0.8)),
            ),
        ),
        watched=False,
    ),
    "clink": Action(VESSEL, (RAISED_TO_MEET,)),
    "pour": Action(
        VESSEL,
        (
            Waypoint(
                "table",
                (-0.07, 0.05, 0.17),
                "spout",
                "up",
                play=0.1,
                toward=(-1.0, 0.0, 0.0),
                at_target="over",
                seconds=1.0,
                gestures=(Stroke("dwell", 2.6, turn=(UPWARD, "toward", 60)),),
                narrow_neck=50,
            ),
            replace(LOWERED, offset=(0.1, 0.26, 0.0), axis="up"),
        ),
    ),
    "shake": Action(
        FIRM,
        (
            Waypoint(
                "chest",
                (0.12, 0.27, 0.06),
                leeway=25,
                play=0.06,
                gestures=(
                    Stroke("wave", 0.285, 5, shift=((-0.15, 0.25, -1.0), 0.075), turn=(UPWARD, FORWARD, 12)),
                    Pause(0.3),
                ),
            ),
        ),
        watched=False,
    ),
    "open": Action(
        replace(FIRM, insist=-1.0, clear=("cap", "rim", "top"), towards=("-up", 0.35), purposeful=True),
        (
            replace(
                IN_FRONT,
                offset=(0.02, 0.24, -0.03),
                axis="up",
                along=((-0.3, 0.0, 1.0),),
                gestures=(Assist("twist", 3, 0.7),),
            ),
        ),
    ),
    "eat": Action(
        SHARED,
        (
            Waypoint(
                "mouth",
                point="near",
                leeway=120,
                seconds=1.1,
                gestures=(Pause(0.5), Stroke("wave", 0.4, turn=(UPWARD, FORWARD, 7))),
            ),
            replace(LOWERED, offset=(0.07, 0.24, 0.05), leeway=90, seconds=0.7),
        ),
        between_repeats=(),
    ),
    "hammer": Action(
        replace(EDGED, along=-0.35),
        (
            replace(
                STRIKING, gestures=(Stroke("blow", 0.66, 4, (UPWARD, 0.07), turn=("up", UPWARD, 40), pivot="grip"),)
            ),
            POISED,
        ),
    ),
    "chop": Action(
        EDGED,
        (
            replace(
                STRIKING, gestures=(Stroke("blow", 0.56, 5, (UPWARD, 0.055), turn=("up", UPWARD, 15), pivot="grip"),)
            ),
            replace(POISED, offset=(0.02, -0.02, 0.06)),
        ),
    ),
    "click": Action(
        GraspSpec(
            {"palm on top": -0.5, "disc": 1.0, "sphere": 0.5},
            ON_STICK,
            insist=-2.0,
            aims=((PALMWARD, "-up", 2.5), (FINGERWARD, "forward", 2.5)),
            presses="index",
            palm_on_top=True,
            purposeful=True,
        ),
        (
            Waypoint(
                "home",
                roll=("forward", (-0.35, 1.0, 0.0), 25),
                rests=True,
                seconds=0.5,
                gestures=(
                    Stroke("wander", 1.5, shift=(OUTWARD, 0.07), cross=(FORWARD, 0.035)),
                    Press(2),
                    Pause(0.2),
                ),
            ),
        ),
    ),
    "drill": Action(
        replace(EDGED, stick_grips={"trigger": -1.0, "small wrap": 0.5, "large wrap": 0.5}, along=0.3, presses="index"),
        (
            Waypoint(
                "chest",
                (0.08, 0.40, 0.07),
                "tip",
                "forward",
                AIMED[:2],
                ("up", UPWARD, 20),
                leeway=12,
                play=0.1,
                gestures=(Press(), Stroke("dwell", 1.8, shift=("forward", 0.075)), Pause(0.15)),
            ),
        ),
    ),
    "wear": Action(
        replace(AT_EYES, clear=()),
        (
            replace(SIGHTED, landmark="worn", offset=(0.0, 0.17, 0.04), seconds=0.9),
            replace(SIGHTED, landmark="worn", offset=(0.0, 0.0, 0.0), seconds=0.8, gestures=(Pause(0.6),)),
        ),
        between_repeats=("hold",),
    ),
    "peel": Action(
        EDGED,
        (
            Waypoint(
                "chest",
                (-0.03, 0.26, 0.04),
                "tip",
                "up",
                ((-0.8, 0.55, 0.25), (-0.6, 0.65, 0.45), (-0.95, 0.25, 0.2)),
                ("forward", DOWNWARD, 40),
                gestures=(Assist("cup"), Stroke("ratchet", 0.5, 5, shift=("forward", 0.035)), Pause(0.15)),
            ),
        ),
    ),
    "cook": Action(
        replace(TOOL, stick_grips=FIST | {"fingertips": 1.5}, along=0.2),
        (
            Waypoint(
                "table",
                (0.15, -0.08, 0.11),
                "grip",
                "up",
                roll=("forward", (-0.7, 0.7, 0.0), 40),
                play=0.06,
                gestures=(
                    Pause(0.2),
                    Stroke("circle", 0.62, 3, ("forward", 0.04), (UPWARD, 0.035), ("forward", UPWARD, 7), "grip"),
                    Pause(0.3),
                ),
            ),
        ),
    ),
    "stir": Action(
        replace(PEN, along=-0.1, towards=None, stick_grips=PEN.stick_grips | {"fingertips": 0.8}),
        (
            Waypoint(
                "table",
                (0.0, 0.0, 0.035),
                "end",
                "pointing",
                ((-0.25, 0.2, -1.0), (-0.5, 0.35, -0.8)),
                at_target="in",
                gestures=(Stroke("circle", 0.62, 4, (OUTWARD, 0.025), (FORWARD, 0.025)), Pause(0.15)),
            ),
        ),
    ),
    "write": Action(
        PEN,
        (
            Waypoint(
                "table",
                (0.0, -0.01, 0.0),
                "end",
                "pointing",
                ((-0.45, 0.4, -0.8), (-0.25, 0.25, -0.9), (-0.55, 0.5, -0.65)),
                leeway=10,
                play=0.08,
                rests=True,
                at_target="on",
                gestures=(Stroke("scribble", 2.8, shift=(OUTWARD, 0.09), cross=(FORWARD, 0.007)), Pause(0.1)),
            ),
        ),
    ),
    "screw": Action(
        replace(
            TOOL,
            grips=FINGERTIPS.grips,
            stick_grips=FIST | {"fingertips": 0.0},
            aims=((0.85 * FINGERWARD + 0.5 * PALMWARD, "forward", 1.2),),
            towards=("-forward", 0.4),
        ),
        (
            Waypoint(
                "chest",
                (0.02, 0.38, 0.04),
                "tip",
                "forward",
                (*AIMED, (-0.8, 0.6, 0.1)),
                leeway=20,
                play=0.1,
                gestures=(Stroke("ratchet", 0.75, 4, turn=("up", "side", 58)), Pause(0.15)),
            ),
        ),
    ),
    "brush": Action(
        replace(TOOL, stick_grips=FIST | {"fingertips": 0.0, "lateral": 0.5}, along=-0.2),
        (
            Waypoint(
                "mouth",
                (0.0, 0.003, 0.0),
                "tip",
                "up",
                ((-1.0, -0.25, 0.15), (-0.8, -0.3, 0.5)),
                ("forward", BACKWARD, 30),
                leeway=20,
                seconds=1.0,
                gestures=(Stroke("wave", 0.27, 8, shift=("-up", 0.026)), Pause(0.15)),
            ),
        ),
    ),
    "call": Action(
        GraspSpec(
            {"fingertips": 0.0, "large wrap": 0.0, "small wrap": 0.3, "disc": 0.5},
            ON_STICK,
            insist=0.0,
            clear=("front",),
            across="side",
            aims=((PALMWARD, "forward", 1.5), (0.7 * THUMBWARD + 0.7 * FINGERWARD, "up", 1.5)),
            purposeful=True,
            settles=True,
        ),
        (
            Waypoint(
                "ear",
                (0.008, 0.0, 0.0),
                "tip",
                "forward",
                ((-1.0, -0.25, 0.1),),
                ("up", (0.0, -0.55, 0.83), 15),
                leeway=20,
                seconds=1.15,
                gestures=(Pause(1.6),),
            ),
        ),
        between_repeats=("hold",),
    ),
    "see": Action(
        AT_EYES,
        (replace(SIGHTED, gestures=(Pause(0.4), Stroke("sway", 2.8, turn=(FORWARD, OUTWARD, 20), pivot="head"))),),
    ),
    "photograph": Action(
        replace(AT_EYES, presses="index"), (replace(SIGHTED, gestures=(Pause(0.6), Press(), Pause(0.5))),)
    ),
    "browse": Action(THUMBS, (replace(READING, gestures=(Pause(0.2), Press(5, both=True), Pause(0.2))),)),
    "play": Action(
        THUMBS,
        (
            replace(
                READING,
                gestures=(
                    Press(4, both=True),
                    Stroke("sway", 1.0, turn=(UPWARD, INWARD, 9)),
                    Press(4, both=True),
                ),
            ),
        ),
    ),
    "switch_on": Action(
        replace(TOOL, stick_grips={"tool": -1.0, "small wrap": 0.3}, presses="thumb"),
        (
            Waypoint(
                "chest",
                (0.15, 0.24, -0.09),
                "grip",
                "forward",
                AIMED,
                play=0.08,
                gestures=(Pause(0.2), Press(), Pause(0.7)),
            ),
        ),
    ),
    "clean": Action(SHARED, (replace(IN_FRONT, gestures=(Assist("rub", 5, 0.36),)),)),
}

# Moves and turns from where the prop is. `motion/directed_waypoints.py` gives each its place, from the step's amounts.
FROM_HERE = Waypoint("front", seconds=0.85, gestures=(Pause(0.5),))
MOVED = {
    "move": Action(ANY, (replace(FROM_HERE, gestures=(Pause(0.3),)),), between_repeats=()),
    "tilt": Action(ANY, (replace(FROM_HERE, play=0.05),), between_repeats=()),
    "rotate": Action(FINGERTIPS, (replace(FROM_HERE, play=0.05),), between_repeats=()),
    "invert": Action(ANY, (replace(FROM_HERE, play=0.08, seconds=1.2),), between_repeats=()),
}

# What the planner adds: holding a thing for another step to aim at, and each performer's part in what two do.
IMPLIED = {
    "present": Action(VESSEL, (PRESENTED,)),
    "hold_out": Action(VESSEL, (replace(PRESENTED, landmark="meeting", offset=(0.0, -0.03, -0.16)),)),
    "steady": Action(VESSEL),
    "plunge": Action(TOOL, (replace(PLUNGING, landmark="chest", offset=(0.08, 0.36, -0.08), rests=False),)),
    "plunge_into": Action(TOOL, (PLUNGING,)),
    "fetch": Action(ANY, (replace(ASIDE, gestures=()),)),
    "make_way": Action(ANY, (Waypoint("front", (0.42, -0.24, 0.2), seconds=0.7),)),
    "offer": Action(OFFERED, (Waypoint("meeting", seconds=1.1),)),
    "receive": Action(ANY),
    "give_up": Action(ANY, ending="give up"),
    "draw_back": Action(ANY, (replace(LOWERED, offset=(0.1, 0.27, -0.02), recovers=False),)),
    "touch": Action(VESSEL, (Waypoint("here", gestures=(Touch(),)), replace(LOWERED, axis="up"))),
}
