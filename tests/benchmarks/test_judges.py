"""Each judge, on a made-up motion that shows its action and on ones that fall short."""

from dataclasses import replace

import numpy as np
import pytest
from judges.handles import has_handle
from judges.table import RULES, judge_clip
from made_up import BASE, CHEST, EAR, EYES, HEAD, MOUTH, PLAIN, TIP, TOOL, VESSEL, Grip, X, Y, Z, key, motion

UP, AHEAD = TIP + 0.15 * Z, -Y
PINCH, LEFT = Grip(fingertips=True), Grip("left", 0.17)
POINT = PLAIN | {"forward": Z}


def lift(rise=0.12, tilt=0, grips=None):
    return motion([key(1, TIP + rise * Z, tilt * X)], grips, VESSEL)


def grab(slide=0.0):
    return motion([key(1, TIP + slide * X)])


def put_down(height=0.0, end=2.7):
    return motion([key(1, UP), key(1, TIP + height * Z), key(0.5, TIP + height * Z)], [Grip(end=end)])


def pass_on(away=0.27):
    return motion([key(1, UP + away * AHEAD)])


def offhand(end=2.2, taker=LEFT):
    return motion([key(1, UP), key(1.5, UP)], [Grip(end=end), replace(taker, start=1.8)])


def inspect(turn=70, grip=PINCH):
    there = EYES + 0.25 * AHEAD
    return motion([key(1, there), key(1, there, turn * Z)], [grip])


def shake(count=4, period=0.27, grip=None):
    strokes = [key(period / 2, UP + 0.06 * Z), key(period / 2, UP)] * count
    return motion([key(1, UP), key(0.8, UP), *strokes], [grip or Grip()])


def drink(tilt=40, short=0.0, label=VESSEL):
    lips = MOUTH + (0.015 + short) * AHEAD
    return motion([key(1, lips), key(1, lips, -tilt * X)], label=label)


def toast(rise=0.25, pause=0.6):
    return motion([key(1, TIP + rise * Z + 0.1 * AHEAD), key(pause, TIP + rise * Z + 0.1 * AHEAD)], label=VESSEL)


def pour(tilt=60, wander=0.0, back=0, label=VESSEL):
    return motion([key(1, UP), key(1, UP + wander * X, tilt * Y), key(1, UP, back * Y)], label=label)


def open_cap(twist=40, height=0.19):
    return motion([key(1, UP), key(1.5, UP)], [Grip(), Grip("left", height, start=1.5, twist=twist)], VESSEL)


def cook(toss=0.04, tilt=0):
    held = key(0.3, UP, tilt * X)
    return motion([held, *[key(0.3, UP + toss * Z, tilt * X), held] * 3], label=TOOL | VESSEL)


def blows(count=4, up=0.4, down=0.17, turn=90, height=0.013, grip=None):
    low = TIP * [1, 1, 0] + height * Z
    stroke = [key(up, low + 0.1 * Z, turn * X), key(down, low, turn * X, lambda share: share**2)]
    return motion([key(1, low, turn * X), *stroke * count, key(0.3, low, turn * X)], [grip or Grip()], TOOL)


def peel(count=4, height=0.19):
    keys = [key(1, UP), *[key(0.2, UP + 0.03 * X), key(0.2, UP)] * count]
    return motion(keys, [Grip(), Grip("left", height, fingertips=True)], TOOL)


def mouse(slide=0.06, clicks=(2,), turn=(69.28, 69.28, 69.28)):
    hand = Grip(height=0.15, turn=turn, presses={"index": clicks})
    return motion([key(1, TIP + slide * X), key(1, TIP + slide * X)], [hand])


def drill(way=AHEAD, height=0.11):
    return motion([key(1, UP), key(1, UP + 0.06 * way)], [Grip(height=height)], TOOL)


def stir(across=0.03):
    middle, turns = BASE + 0.03 * Z, np.arange(60) * np.pi / 10
    circles = [key(1 / 30, middle + 0.03 * np.sin(turn) * X + across * np.cos(turn) * Y, 180 * X) for turn in turns]
    return motion([key(1, middle + across * Y, 180 * X), *circles], label=POINT)


def write(height=0.0):
    return motion([key(1, BASE + height * Z, 150 * X), key(1, BASE + height * Z + 0.08 * X, 150 * X)], [PINCH], POINT)


def screw(axis=Z):
    return motion([key(1, UP), *[key(0.4, UP, 50 * axis), key(0.3, UP)] * 3], label=POINT)


def switch_on(finger="thumb", turn=0):
    return motion([key(1, UP, turn * Z), key(1, UP, turn * Z)], [Grip(presses={finger: [2]})])


def eat(pause=0.6, away=0.15):
    return motion([key(1, MOUTH), key(pause, MOUTH), key(0.5, MOUTH + away * AHEAD)], [PINCH])


def brush(period=0.27, turn=180):
    strokes = [key(period / 2, MOUTH + 0.02 * X, turn * Z), key(period / 2, MOUTH, turn * Z)] * 5
    return motion([key(1, MOUTH, turn * Z), *strokes], label=TOOL)


def call(turn=90, at=EAR):
    return motion([key(1, at, turn * Z), key(1, at, turn * Z)])


def at_face(at=EYES, turn=0, grips=None, label=PLAIN):
    return motion([key(1, at, turn * Z), key(1, at, turn * Z)], grips or [Grip(), LEFT], label)


def headphones(turn=0):
    return at_face(HEAD, turn, label={"tip": TIP, "up": Z})


def see(pan=30):
    turned = EYES + 0.09 * (np.sin(np.radians(pan)) * X + (1 - np.cos(np.radians(pan))) * Y)
    return motion([key(1, EYES), key(1, turned, pan * Z)], [Grip(), LEFT])


def photograph(finger="index"):
    return at_face(grips=[Grip(presses={finger: [2]}), LEFT])


def thumbs(left=(1.8, 2.2), out=0.2):
    grips = [Grip(presses={"thumb": (1.7, 2.1)}), replace(LEFT, presses={"thumb": left})]
    return at_face(CHEST + out * AHEAD + 0.1 * Z, grips=grips)


def clean(rubs=(1.6, 1.9, 2.2)):
    return at_face(UP, grips=[Grip(), replace(LEFT, presses={"thumb": rubs})])


COVERED = VESSEL | {"opening": {"centre": TIP, "radius": 0.03}}
SPOUTED = VESSEL | {"tip": TIP + 0.05 * AHEAD}
# An action, what makes a motion that shows it, and changes that each earn a reason.
CASES = [
    ("lift", lift, [({"rise": 0.09}, "rises 9.0 cm"), ({"tilt": 25}, "tilts 25")]),
    ("hold", lift, [({"grips": [Grip(), LEFT]}, "needless"), ({"grips": [Grip(start=0)]}, "open with a reach")]),
    ("grab", grab, [({"slide": 0.01}, "moves 10 mm")]),
    ("put down", put_down, [({"height": 0.03}, "does not rest"), ({"end": 9}, "withdraws")]),
    ("place", put_down, [({"end": 1.6}, "dropped")]),
    ("pass", pass_on, [({"away": 0.24}, "24.0 cm, not 25")]),
    ("offhand", offhand, [({"end": 9}, "does not let go"), ({"taker": Grip()}, "collide")]),
    ("inspect", inspect, [({"turn": 55}, "55 degrees"), ({"grip": Grip()}, "not a fingertip grip")]),
    ("shake", shake, [({"count": 2}, "not 3"), ({"period": 0.47}, "not 3 to 4"), ({"grip": PINCH}, "power")]),
    ("drink", drink, [({"tilt": 28}, "not 30"), ({"tilt": -40}, "not 30"), ({"short": 0.05}, "from the mouth")]),
    ("toast", toast, [({"rise": 0.19}, "not 20"), ({"pause": 0.1}, "no pause")]),
    ("pour", pour, [({"tilt": 48}, "not 50"), ({"wander": 0.1}, "wanders"), ({"back": 60}, "tilt back")]),
    ("pour", pour, [({"label": SPOUTED}, "side of its spout")]),
    ("open", open_cap, [({"twist": 0}, "turn 0 degrees"), ({"height": 0.12}, "does not take the cap")]),
    ("cook", cook, [({"toss": 0.005}, "not tossed"), ({"tilt": 25}, "not level")]),
    ("use hammer", blows, [({"count": 1}, "not 3"), ({"up": 0.17, "down": 0.4}, "fast down"), ({"up": 1.2}, "1 to 2")]),
    ("use hammer", blows, [({"turn": -90}, "face is 180"), ({"grip": Grip(height=0.11)}, "way up the handle")]),
    ("chop", blows, [({"turn": -90}, "edge is 180"), ({"height": 0.05}, "above the table")]),
    ("peel", peel, [({"count": 1}, "not 3"), ({"height": 0.1}, "from the other hand")]),
    ("use mouse", mouse, [({"slide": 0.01}, "slides"), ({"clicks": ()}, "click"), ({"turn": (0, 0, 90)}, "palm")]),
    ("use drill", drill, [({"way": X}, "along its bit"), ({"height": 0.04}, "trigger")]),
    ("stir", stir, [({"across": 0}, "circles")]),
    ("write", write, [({"height": 0.02}, "not set on the table")]),
    ("screw", screw, [({"axis": X}, "about its axis")]),
    ("switch on", switch_on, [({"finger": "index"}, "thumb does not press"), ({"turn": 170}, "aimed")]),
    ("eat", eat, [({"pause": 0.1}, "no pause"), ({"away": 0.01}, "come away")]),
    ("brush", brush, [({"period": 1.2}, "quick strokes"), ({"turn": 0}, "bristles")]),
    ("call", call, [({"turn": -90}, "front is turned"), ({"at": MOUTH}, "from the ear")]),
    ("wear", at_face, [({"turn": 180}, "right way round"), ({"grips": [Grip()]}, "both hands")]),
    ("use headphones", headphones, [({"turn": 90}, "right way round")]),
    ("see", see, [({"pan": 5}, "pans 5")]),
    ("take a picture", photograph, [({"finger": "thumb"}, "no index presses")]),
    ("browse", thumbs, [({"left": ()}, "left thumb presses 0")]),
    ("play", thumbs, [({"out": 0.5}, "chest")]),
    ("clean", clean, [({"rubs": ()}, "0 rubs")]),
]


def test_every_action_has_a_case():
    assert {action for action, _, _ in CASES} == set(RULES)


@pytest.mark.parametrize(("action", "make"), [case[:2] for case in CASES])
def test_a_motion_that_shows_the_action_passes(action, make):
    assert judge_clip(make(), action)[0] == []


@pytest.mark.parametrize(
    ("action", "make", "change", "reason"),
    [(action, make, *fault) for action, make, faults in CASES for fault in faults],
)
def test_one_that_falls_short_fails_and_says_why(action, make, change, reason):
    assert reason in "; ".join(judge_clip(make(**change), action)[0])


@pytest.mark.parametrize("action", sorted(set(RULES) - {"grab"}))
def test_holding_it_on_the_table_shows_no_other_action(action):
    assert judge_clip(motion([key(2)], label=TOOL | VESSEL), action)[0]


def test_a_hand_over_the_opening_fails():
    covering = motion([key(1, UP), key(1, UP, 60 * Y), key(1, UP)], [Grip(height=0.2)], COVERED)
    assert "over the opening" in judge_clip(covering, "pour")[0][-1]


def test_a_prop_without_labels_is_a_miss():
    assert "without labels" in judge_clip(drink(label={}), "drink")[0][0]


@pytest.mark.parametrize(
    ("grip", "reason"),
    [(Grip(), ""), (Grip(height=0.19), "0% of the contact"), (Grip(turn=(180, 0, 0)), "wrong way round")],
)
def test_a_tool_is_held_by_its_handle_with_the_thumb_towards_its_head(grip, reason):
    found = "; ".join(judge_clip(blows(grip=grip), "use hammer")[1])
    assert reason in found
    assert bool(found) == bool(reason)


def test_the_grasp_that_counts_is_the_one_in_which_the_work_is_done():
    fetched = replace(
        blows(), hands=(*blows(grip=Grip("left", 0.19, end=1.0)).hands, *blows(grip=Grip(start=0.9)).hands)
    )
    assert judge_clip(fetched, "use hammer")[1] == []


def test_a_stem_is_not_a_handle():
    assert has_handle(TOOL)
    assert not has_handle(TOOL | VESSEL)
    assert has_handle(TOOL | {"opening": {"centre": TIP + 0.05 * X, "radius": 0.04}})
