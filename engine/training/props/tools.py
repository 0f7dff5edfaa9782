"""Things with a handle and a working end. They lie along X, with the butt at the origin."""

from __future__ import annotations

from .dice import Dice
from .shapes import ClosedMesh, block, hollow, loft, ring, rod, smooth, tube


def _grip(dice: Dice, length: float, radius: float, flatness: float = 1) -> ClosedMesh:
    swell = [(0, 0.75), (0.04, dice(0.95, 1.15)), (0.35, dice(0.9, 1.15)), (0.75, dice(0.78, 1)), (0.95, 1), (1, 0.75)]
    return rod(smooth(swell, 1), power=dice.pick(2, 2, 2.6, 4)).scaled(length, radius, radius * flatness)


def _haft(dice: Dice, length: float) -> ClosedMesh:
    radius, flatness = dice(1.15, 1.9), dice(0.72, 1)
    if dice.chance(0.45):
        return _grip(dice, length, radius, flatness)
    neck = radius * dice(0.5, 0.8)
    return _grip(dice, length * dice(0.4, 0.55), radius, flatness) + rod([(1, neck), (length, neck)])


def hammer(dice: Dice) -> ClosedMesh:
    length, radius, half = dice(22, 38), dice(1.2, 2), dice(4.5, 7)
    face = rod([(-radius, radius), (radius, radius), (half * 0.6, radius * 0.7), (half * 0.7, radius), (half, radius)])
    sort = dice.pick("claw", "claw", "claw", "mallet", "sledge", "ball", "wedge")
    if sort == "claw":
        claw = tube(smooth([(0, 0, radius * 0.8), (-half * 0.6, 0, radius * 0.5), (-half, dice(1.2, 3.2), 0.25)]), 1.2)
        head = face + claw.at(z=radius * 0.35) + claw.at(z=-radius * 0.35)
    elif sort == "ball":
        head = face + block(radius * 2.2, radius * 2, radius * 2, 2).at(-radius * 1.8)
    elif sort == "wedge":
        head = face + loft([(-half, 0, 0, 0.2, radius), (0, 0, 0, radius, radius)], 8)
    else:
        barrel = [(-half, 0.85), (0.5 - half, 1), (0, dice(1, 1.12)), (half - 0.5, 1), (half, 0.85)]
        radius = dice(2, 3.6)
        head = rod(barrel, power=2 if sort == "mallet" else 6).scaled(1, radius, radius)
    return _haft(dice, length) + head.turned("z", 90).at(length - 1)


def axe(dice: Dice) -> ClosedMesh:
    length, reach, edge, eye = dice(25, 39), dice(7, 12), dice(3.3, 6), dice(1.8, 2.8)
    waypoints = [(-dice(2, 3.5), 0, 0, eye, 1.2), (1, 0, 0, eye, 1.6), (reach * 0.5, 0.3, 0, eye * 1.1, 0.7)]
    beard = dice(0, 2)
    head = loft([*waypoints, (reach - 1, beard, 0, edge, 0.25), (reach, beard, 0, edge * 0.8, 0.05)], 8)
    return _haft(dice, length) + head.turned("z", 90).at(length - eye)


def knife(dice: Dice) -> ClosedMesh:
    grip, radius, spine = dice(9, 13), dice(0.85, 1.6), dice(0.1, 0.28)
    length, half, point = dice.pick(
        (dice(14, 22), dice(1.6, 2.7), 0.05),
        (dice(8, 15), dice(0.9, 1.6), 0.05),
        (dice(9, 13), dice(0.9, 1.3), 0.6),  # table knife
        (dice(14, 19), dice(3, 4.5), 0.95),  # cleaver
    )
    widths = smooth([(0, 1), (0.5, 1), (0.85, max(point, dice(0.6, 0.9))), (1, point)]) * (length, half)
    drop = dice(0, 0.7)
    blade = loft([(x, width - radius * 0.8 + drop * (half - width), 0, width, spine) for x, width in widths], 3)
    wedge = blade.vertices.copy()
    wedge[:, 2] *= 1 - 0.8 * (wedge[:, 1] + radius) / (2 * half + radius)
    body = _grip(dice, grip, radius, dice(0.5, 0.85)) + ClosedMesh(wedge, blade.faces).at(grip - 0.3)
    return body + block(0.7, radius * 3.4, radius * 1.6).at(grip) if dice.chance(0.15) else body


def screwdriver(dice: Dice) -> ClosedMesh:
    grip, shank = dice(7, 12.5), dice(0.22, 0.5)
    end, blade = grip + dice(5, 16), dice.pick(0.3, 1.3) * shank
    waypoints = [(grip - 1, 0, 0, shank, shank), (end - 1.5, 0, 0, shank, shank), (end, 0, 0, blade, 0.06)]
    return _grip(dice, grip, dice(1, 1.95)) + loft(waypoints)


def pen(dice: Dice) -> ClosedMesh:
    length, radius = dice(11.5, 18.5), dice.pick(dice(0.35, 0.6), dice(0.45, 1))
    barrel = [(0, radius * 0.8), (0.3, radius), (length - dice(1.4, 2.8), radius * dice(0.9, 1.15)), (length, 0.07)]
    body = rod(barrel, dice.pick(6, 16, 16))
    return body + block(4, 0.3, 0.35, sides=8).at(2.6, radius + 0.1) if dice.chance(0.5) else body


def toothbrush(dice: Dice) -> ClosedMesh:
    length, tuft, bend = dice(15, 22), dice(1.8, 3.1), dice(-0.3, 0.7)
    half, flatness = dice.pick((dice(0.55, 0.95), dice(0.55, 1)), (dice(0.6, 1), 0.8), (dice(1.1, 1.5), 1))
    waypoints = [(0.0, 0, 0.0, half * 0.7, half * 0.7 * flatness), (1, 0, 0, half, half * flatness)]
    waypoints += [(length * 0.55, 0, 0, half * dice(0.9, 1.2), half * flatness), (length * 0.68, 0, bend, 0.33, 0.3)]
    waypoints += [(length - tuft - 0.5, 0, bend, 0.3, 0.27), (length - tuft, 0, bend, 0.65, 0.27)]
    bristles = block(tuft, 1.1, dice(1.1, 1.5)).at(length - tuft / 2 - 0.1, 0, bend + 0.7)
    body = loft(smooth([*waypoints, (length, 0, bend, 0.55, 0.25)], 1), 2.5) + bristles
    return body.turned("x", dice.pick(0, 0, 90))


def spoon(dice: Dice) -> ClosedMesh:
    """Return a spoon, a fork, a spatula or a ladle."""
    sort = dice.pick("spoon", "spoon", "spoon", "fork", "spatula", "ladle")
    length = dice(10, 22) if sort in ("spoon", "fork") else dice(17, 25)
    half, width, thickness = length * dice(0.1, 0.15), dice(0.55, 1.2), dice.pick(dice(0.15, 0.3), dice(0.4, 0.7))
    arch = dice(0.3, 2)
    waypoints = [(0.0, 0, arch, width * 0.7, thickness), (1, 0, arch, width, thickness)]
    waypoints += [(length * 0.7, 0, arch, width * 0.6, thickness), (length + 0.3, 0, 0, 0.45, 0.18)]
    if sort == "spatula":
        head = block(half * 3.2, half * 2.4, 0.35, dice(4, 10)).at(half * 1.55)
    elif sort == "fork":
        head = loft(
            [(0, 0, 0, 0.4, 0.18), (half * 0.8, 0, -0.3, half * 0.7, 0.15), (half * 1.3, 0, -0.3, half * 0.7, 0.15)]
        )
        for offset in (-0.57, -0.19, 0.19, 0.57):
            head += loft([(half, 0, -0.3, 0.18, 0.13), (half * 3.2, 0, 0.3, 0.08, 0.08)], sides=8).at(y=offset * half)
    else:
        depth, long, wide = (half * 1.1, 1.35, 1.35) if sort == "ladle" else (half * 0.4, dice(1.3, 1.6), 1)
        scoop = hollow(smooth([(-depth, half * 0.25), (-depth * 0.8, half * 0.8), (0, half)]), 0.18, 20)
        head = scoop.scaled(long, wide).at(half * long)
    return loft(smooth(waypoints), 3) + head.at(length)


def scissors(dice: Dice) -> ClosedMesh:
    blade, bar, wide, opening = dice(6, 13), dice(0.3, 0.55), dice(1.2, 1.7), dice.pick(0, 0, dice(2, 14))

    def half(long: float) -> ClosedMesh:
        spine = smooth([(-3.2, wide * 0.8, bar), (-1, 0.1, 0.6), (1, 0, 0.75), (blade * 0.7, 0, 0.5), (blade, 0, 0.1)])
        bow = ring(long, wide, bar, 1.1).at(-2.6 - long, wide + bar)
        return (tube(spine, 0.35) + bow).turned("z", -opening)

    thumb = dice(1.5, 2.3)
    return half(thumb).at(z=0.1) + half(thumb * dice(1, 1.6)).scaled(y=-1).at(z=-0.1)


def _spanner(dice: Dice) -> ClosedMesh:
    length = dice(13, 30)
    jaw, half = length * dice(0.065, 0.1), length * dice(0.04, 0.055)
    prong = tube(smooth([(-jaw, 0, half * 0.8), (-jaw * 0.5, jaw, half * 0.8), (jaw, jaw * 0.7, half * 0.45)]), 0.7, 4)
    body = _grip(dice, length - jaw, half, dice(0.35, 0.7)) + prong.paired().turned("z", dice(0, 18)).at(length)
    return body + ring(jaw * 0.7, jaw * 0.7, half * 0.4).at(-jaw * 0.6) if dice.chance(0.4) else body


def _pliers(dice: Dice) -> ClosedMesh:
    length, spread, bar, nose = dice(10, 16), dice(1.8, 3.6), dice(0.5, 0.85), dice(3, 6.5)
    arm = [(0, spread, bar), (length * 0.5, spread * 1.1, bar), (length, 0.2, 0.7), (length + 1.5, 0.6, 0.9)]
    return tube(smooth([*arm, (length + nose, 0.25, dice(0.2, 0.5))]), dice(0.8, 1.2), 3).paired()


def _brush(dice: Dice) -> ClosedMesh:
    """Return a brush, a trowel or a paddle."""
    grip, long = dice(10, 17), dice(6, 13)
    head = block(long, dice(3, 9), dice.pick(0.4, dice(1, 3.5)), dice(2.3, 9)).at(grip + long / 2 - 0.5)
    return _grip(dice, grip, dice(0.9, 1.7), dice(0.55, 1)) + head


def tool(dice: Dice) -> ClosedMesh:
    return dice.pick(_spanner, _pliers, _brush)(dice)
