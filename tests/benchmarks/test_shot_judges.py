"""Each judge of whole shots passes a sound case, and catches a made-up fault."""

import numpy as np
import pytest
from judges.shots.detours import detours
from judges.shots.footage import Task
from judges.shots.goals import judge_goals
from judges.shots.physics import physical_faults
from made_up_shots import HEIGHT, MOUTH, RADIUS, TIMES, Grip, moves, shot, track

UP, HOME = (0, 0, 0.15), (0, 0, 0)
LIFT = moves((2, UP))
DOWN = moves((2, UP), (3, HOME))
LEFT = Grip("Glass", side="left")


def popped():
    poses = LIFT.copy()
    poses[100:, 0, 3] += 0.02
    return poses


def circling(height, radius=0.02):
    """The stick goes over the cup, lowers its tip to a height, and circles."""
    poses = moves((1.5, (0, 0, 0.15)), (2, (0.3, 0, 0.15)), (2.5, (0.3, 0, height)))
    turns = 2 * np.pi * np.clip(TIMES - 2.5, 0, None)
    poses[:, :2, 3] += radius * np.minimum(turns, 1)[:, None] * np.c_[np.cos(turns), np.sin(turns)]
    return poses


def pouring(x, turn=80):
    return moves((1.5, (0, 0, 0.25)), (2.5, (x, 0, 0.25), (0, turn, 0)), (3.5, (x, 0, 0.25), (0, turn, 0)), (4.2, UP))


def sipping(short=0.0, turn=60):
    """The low side of the rim comes to `short` metres from the mouth."""
    sine, cosine = np.sin(np.radians(turn)), np.cos(np.radians(turn))
    rim = np.array([0, RADIUS * cosine + HEIGHT * sine + short, HEIGHT * cosine - RADIUS * sine])
    return moves((1.5, UP), (3, MOUTH - rim, (-turn, 0, 0)))


def shaking(size):
    poses = LIFT.copy()
    poses[:, 2, 3] += size * np.sin(7 * np.pi * TIMES) * ((TIMES > 2) & (TIMES < 4))
    return poses


def onto(x, y, z):
    return moves((1.7, UP), (2.4, (x, y, 0.15)), (3, (x, y, z)))


PHYSICS = {
    "a lift": (None, [Grip()], {"Cup": LIFT}),
    "a put-down": (None, [Grip(end=3.2)], {"Cup": DOWN}),
    "a stick in a cup's air": (None, [Grip("Stick", end=3.2)], {"Stick": moves((2, UP), (3, HOME))}),
    "a finger through a thin wall": ("hand in prop", [Grip(gap=-0.009)], {"Cup": LIFT}),
    "a hand under the top": ("hand in table", [Grip(extra=track((2, (0.03, 0, -0.07))))], {}),
    "an arm through a book": ("arm in prop", [Grip(arm=((-0.1, -0.32, 0.01), (0.1, -0.28, 0.05)))], {}),
    "an arm through the top": ("arm in table", [Grip(arm=((0.4, 0, -0.02), (0.45, 0.2, 0.05)))], {}),
    "an arm against the ribs": (None, [Grip(arm=((0.18, 0.45, 0.1), (0.26, 0.55, 0.3)))], {}),
    "an arm through the ribs": ("arm in trunk", [Grip(arm=((0.1, 0.45, 0.1), (0.26, 0.55, 0.3)))], {}),
    "an arm through the head": ("arm in head", [Grip(arm=((0.04, 0.45, 0.5), (0.26, 0.55, 0.6)))], {}),
    "two hands in one place": ("hand in hand", [Grip(), Grip(side="left", gap=0.008)], {}),
    "a cup pushed into the top": ("prop in table", [Grip()], {"Cup": moves((2, (0, 0, -0.005)))}),
    "a cup pushed into a book": ("prop in prop", [Grip()], {"Cup": onto(0, -0.3, 0.012)}),
    "a cup at the lips": (None, [Grip()], {"Cup": sipping(0.005, 30)}),
    "a cup in the forehead": ("prop in head", [Grip()], {"Cup": moves((3, (0, 0.375, 0.58)))}),
    "a cup in the chest": ("prop in trunk", [Grip()], {"Cup": moves((3, (0, 0.385, 0.1)))}),
    "a cup left in the air": ("no hand on prop", [Grip(end=3)], {"Cup": LIFT}),
    "a cup that slides away": ("no hand on prop", [Grip(gap=0.01)], {"Cup": moves((2, (0.1, 0, 0)))}),
    "a slipping grip": ("slip", [Grip(extra=track((2, HOME), (4, (0, 0, -0.03))))], {"Cup": LIFT}),
    "a pop": ("jump", [Grip()], {"Cup": popped()}),
}


@pytest.mark.parametrize("name", PHYSICS)
def test_physical_faults(name):
    kind, grips, tracks = PHYSICS[name]
    assert {fault.kind for fault in physical_faults(shot(*grips, **tracks))} == ({kind} if kind else set())


def test_a_fault_has_its_depth_and_frame():
    (fault,) = physical_faults(shot(Grip(), Cup=moves((2, (0, 0, -0.005)), (3, HOME))))
    assert fault.frame == pytest.approx(60, abs=2)
    assert float(fault.detail.split()[1]) == pytest.approx(5, abs=0.3)


def task(action, prop="Cup", **details):
    return Task(action, prop, "Anna", **details)


POUR, STIR = task("pour", target="Glass"), task("stir", "Stick", target="Cup")
GIVE, CLINK = task("give", partner="Ben"), task("clink", target="Glass", partner="Ben")
BOTH = [task("lift"), task("hold", "Glass", together=True)]
GOALS = {
    "lifted": ("", [task("lift", side="right")], [Grip()], {"Cup": LIFT}),
    "hardly lifted": ("rises 5.0 cm", [task("lift")], [Grip()], {"Cup": moves((2, (0, 0, 0.05)))}),
    "by the other hand": ("not in Anna's left hand", [task("lift", side="left")], [Grip()], {"Cup": LIFT}),
    "by someone else": ("not in Anna's hand", [task("lift")], [Grip(performer="Ben")], {"Cup": LIFT}),
    "toasted": ("", [task("toast")], [Grip()], {"Cup": moves((2, (0, 0, 0.25)))}),
    "no pause": ("pause", [task("toast")], [Grip()], {"Cup": moves((2, (0, 0, 0.25)), (3, HOME))}),
    "held out": ("", [task("pass")], [Grip()], {"Cup": LIFT}),
    "held close": ("40 cm out", [task("pass")], [Grip()], {"Cup": moves((1.1, UP), (1.2, (0, 0.3, 0.1)))}),
    "poured": ("", [POUR], [Grip()], {"Cup": pouring(0.2)}),
    "poured beside it": ("outside the rim", [POUR], [Grip()], {"Cup": pouring(0.12)}),
    "not tipped": ("tilts 30 degrees", [POUR], [Grip()], {"Cup": pouring(0.2, 30)}),
    "stirred": ("", [STIR], [Grip("Stick")], {"Stick": circling(0.05)}),
    "stirred in the air": ("28 mm above the rim", [STIR], [Grip("Stick")], {"Stick": circling(0.128)}),
    "only dipped": ("circles", [STIR], [Grip("Stick")], {"Stick": circling(0.05, 0)}),
    "drunk": ("", [task("drink")], [Grip()], {"Cup": sipping()}),
    "short of the lips": ("5.0 cm from the lips", [task("drink")], [Grip()], {"Cup": sipping(0.05)}),
    "shaken": ("", [task("shake")], [Grip()], {"Cup": shaking(0.03)}),
    "only trembling": ("quick strokes", [task("shake")], [Grip()], {"Cup": shaking(0.003)}),
    "put back": ("", [task("lift"), task("put back")], [Grip(end=3.2)], {"Cup": DOWN}),
    "never let go": ("not left at rest", [task("put down")], [Grip()], {"Cup": DOWN}),
    "put elsewhere": ("10.0 cm from where", [task("put back")], [Grip(end=3.2)], {"Cup": onto(0.1, 0, 0)}),
    "put on": ("", [task("put on", target="Book")], [Grip(end=3.2)], {"Cup": onto(0, -0.3, 0.02)}),
    "put beside": ("on Book", [task("put on", target="Book")], [Grip(end=3.2)], {"Cup": onto(0, -0.199, 0)}),
    "put in": ("", [task("put in", "Stick", target="Cup")], [Grip("Stick", end=3.2)], {"Stick": onto(0.3, 0, 0.002)}),
    "put by": (
        "in Cup",
        [task("put in", "Stick", target="Cup")],
        [Grip("Stick", end=3.2)],
        {"Stick": onto(0.255, 0, 0)},
    ),
    "given": ("", [GIVE], [Grip(end=3), Grip(performer="Ben", start=2.5, sign=-1)], {"Cup": LIFT}),
    "kept": ("does not pass", [GIVE], [Grip(), Grip(performer="Ben", start=2.5, end=3, sign=-1)], {"Cup": LIFT}),
    "changed hands": ("", [task("offhand")], [Grip(end=3), Grip(side="left", start=2.5, sign=-1)], {"Cup": LIFT}),
    "in one hand": ("does not pass", [task("offhand")], [Grip()], {"Cup": LIFT}),
    "clinked": ("", [CLINK], [Grip(sign=-1), Grip("Glass", "Ben")], {"Cup": onto(0.219, 0, 0.15), "Glass": LIFT}),
    "apart": ("not touch", [CLINK], [Grip(sign=-1), Grip("Glass", "Ben")], {"Cup": onto(0.2, 0, 0.15), "Glass": LIFT}),
    "at once": ("", BOTH, [Grip(), LEFT], {"Cup": DOWN, "Glass": LIFT}),
    "in turn": ("does not overlap", BOTH, [Grip(), LEFT], {"Cup": DOWN, "Glass": moves((3, HOME), (4, UP))}),
    "in order": ("", [task("lift"), task("lift", "Glass")], [Grip(), LEFT], {"Cup": DOWN, "Glass": LIFT}),
    "out of order": (
        "only before",
        [task("lift", "Glass"), task("lift")],
        [Grip(), LEFT],
        {"Cup": DOWN, "Glass": moves((3, HOME), (4, UP))},
    ),
}


@pytest.mark.parametrize("name", GOALS)
def test_goals(name):
    reason, tasks, grips, tracks = GOALS[name]
    faults, _ = judge_goals(shot(*grips, **tracks), tasks)
    assert [reason in fault.detail for fault in faults] == ([True] if reason else []), faults


@pytest.mark.parametrize(("keys", "ratio", "rise"), [([], 1, 0), ([(3, (0, 0, 0.05)), (3.5, (0, 0, 0.35))], 5.2, 0.3)])
def test_a_set_down_is_measured_against_the_straight_way(keys, ratio, rise):
    contacts = shot(Grip(end=4.3), Cup=moves((1.5, UP), (2.5, UP), *keys, (4.1, HOME)))
    reach, down = detours(contacts, [], [])
    assert (reach.kind, reach.ratio, reach.rise) == ("reach", pytest.approx(1), 0)
    assert (down.ratio, down.rise) == (pytest.approx(ratio, rel=0.05), pytest.approx(rise, abs=0.001))
