"""Things that hold liquid: mugs, glasses, bowls, bottles, teapots and pans."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, length
from ..parts import Handle, Opening, Parts
from .attachments import LEAST_POINTS, Attachment, find_attachments, find_bail, loop_handle, loop_likeness
from .axes import axes_about, perpendicular
from .cavity import inside_region
from .plain import longest_level_axis
from .revolve import LEVELS, Turned, find_axis
from .slices import run_around, slice_along
from .stick import handle_over
from .surface import Surface, end_point, log_ratio, outermost

RIM_DEPTH = 0.012  # metres: what the lips cover
CAP_DEPTHS = (0.008, 0.018, 0.032)  # metres: the shallowest, usual and deepest screw cap
NOZZLE_RADIUS = 0.009  # metres: anything narrower sits on top of the cap proper
STANDING_VOTE = 0.6  # a vessel on its end is upright, unless a cavity or a neck plainly says otherwise


@dataclass(frozen=True)
class Vessel:
    """What a noun leads one to expect. Calling it reads a surface with those expectations."""

    neck: float = 0.0  # the vote for the narrower end being the top; negative if vessels of this kind flare
    hollow: float = 4.0  # the vote for the deeper end being the top
    tallness: float = 0.0  # how much a long axis is favoured over a round one
    loop: bool = False
    spout: bool = False  # a tube, and a lid that hides the opening
    stem: bool = False
    cap: bool = False

    def __call__(self, surface: Surface) -> Parts:
        return self.read(self.upright(find_axis(surface, self.tallness)))

    def upright(self, turned: Turned) -> Turned:
        """The outline with its mouth at the top."""
        flipped = turned.flipped()
        deeper = (turned.depth - flipped.depth) / max(turned.top, flipped.top)
        wall, third = turned.wall[turned.body_levels], len(turned.body_levels) // 3 + 1
        narrower = log_ratio(wall[:third].mean(), wall[-third:].mean())
        if self.neck > 0:
            narrower += 0.5 * log_ratio(flipped.mouth_radius, turned.mouth_radius)
        if self.cap:
            narrower += 5 * (groove(wall) - groove(wall[::-1]))
        vote = self.hollow * deeper + self.neck * narrower + STANDING_VOTE * turned.up[2]
        if self.cap:
            vote += turned.surface.working_vote(turned.at(turned.top / 2), turned.up)
        return turned if vote >= 0 else flipped

    def read(self, turned: Turned) -> Parts:
        surface = turned.surface
        attachments = find_attachments(turned) if self.loop else []
        bail = find_bail(turned) if self.spout else None
        grip = None if bail else pick_handle(turned, attachments, self.spout)
        spout = next((other for other in attachments if other is not grip), None) if self.spout else None
        handle, held = bail or self.hold(turned, grip) or (None, np.zeros(len(surface.points), bool))
        regions = {"handle": held, "spout": spout.mask & ~held} if spout else {"handle": held}
        body = ~held & ~regions.get("spout", np.False_)
        body = body if body.any() else ~body

        mouth = lid_seat(turned) if self.spout and not turned.is_open else rim_height(turned, body, self.cap)
        rim = body & (np.abs(turned.height - mouth) <= max(min(RIM_DEPTH, mouth / 3), turned.step))
        rim = rim if rim.any() else body
        opening = find_opening(turned, mouth, rim, self.cap)
        regions["rim"] = rim & (length(turned.radial - (opening.centre - turned.at(mouth))) >= 0.6 * opening.radius)
        if turned.is_open:
            regions["inside"] = inside_region(turned) & body
        cap_piece = find_cap_piece(turned)
        regions["cap"] = body & self.lid(turned, mouth) if cap_piece is None else surface.pieces == cap_piece
        regions["body"] = body & ~regions["cap"]
        if handle and handle.shape == "stem":
            regions["stem"] = held
            regions["body"] &= surface.points @ turned.up > handle.centre @ turned.up

        brim = rim | (body & (turned.height > 0.9 * mouth))  # a lip may droop below the rim
        lip = find_lip(turned, brim) if self.loop and not self.spout else None
        forward = pouring_direction(turned, spout, grip, lip)
        if spout:
            tip = spout_tip(turned, spout)
        elif lip is not None and lip @ forward > 0.9:
            regions["spout"] = brim & (turned.radial @ forward > opening.radius)
            tip = end_point(surface.points[brim], forward, 0.05 * opening.radius)
        else:
            tip = opening.centre + forward * ((surface.points[rim] - opening.centre) @ forward).max()
        return Parts(None, tip, forward, turned.up, regions, handle, opening, cap_piece=cap_piece)

    def hold(self, turned: Turned, grip: Attachment | None) -> tuple[Handle, Array] | None:
        """The side handle or else the stem, and its (N,) region."""
        if grip:
            return loop_handle(turned.surface.points[grip.mask], grip.hole, grip.outward, turned.up), grip.mask
        return find_stem(turned) if self.stem else None

    def lid(self, turned: Turned, mouth: float) -> Array:
        """(N,) bool: a cap or lid that is modelled in one with the body."""
        if self.spout and not turned.is_open:
            return np.asarray(turned.height > mouth)
        if self.cap and not (turned.is_open and turned.mouth_radius > 2 * NOZZLE_RADIUS):
            return np.asarray(turned.height >= cap_bottom(turned))
        return np.zeros(len(turned.height), bool)


def pouring_direction(turned: Turned, spout: Attachment | None, grip: Attachment | None, lip: Array | None) -> Array:
    surface = turned.surface
    if surface.working_end is not None:
        return perpendicular(surface.working_end - turned.origin, turned.up)
    if spout:
        return spout.outward
    if grip:
        return -grip.outward
    return perpendicular(longest_level_axis(surface), turned.up) if lip is None else lip


def groove(wall: Array) -> float:
    """How sharply an outline is pinched in its last third, as it is under a lid."""
    beyond = np.maximum.accumulate(wall[::-1])[::-1]
    return float(np.log(np.minimum(beyond, np.maximum.accumulate(wall)) / wall)[2 * len(wall) // 3 :].max())


def pick_handle(turned: Turned, attachments: list[Attachment], has_spout: bool) -> Attachment | None:
    """The attachment that is most like a loop, unless it is only a pouring lip or the spout."""
    working_end = turned.surface.working_end
    if working_end is not None and has_spout:
        attachments = [each for each in attachments if (working_end - turned.origin) @ each.outward <= 0]
    if not attachments:
        return None
    best = max(attachments, key=lambda each: loop_likeness(turned, each))
    at_rim = turned.height[best.mask].min() > 0.75 * turned.top
    lone_spout = has_spout and len(attachments) == 1 and working_end is None
    return None if best.hole is None and (at_rim or lone_spout) else best


def spout_tip(turned: Turned, spout: Attachment) -> Array:
    points = turned.surface.points[spout.mask]
    return np.asarray(points[outermost(points, spout.outward + 0.7 * turned.up, 0.15 * spout.reach)].mean(axis=0))


def find_lip(turned: Turned, rim: Array) -> Array | None:
    """The direction in which the rim is drawn out for pouring, if it is."""
    radial = turned.radial[rim]
    direction = perpendicular(radial[np.argmax(turned.radius[rim])], turned.up)
    along = radial @ direction
    return direction if along.max() > -1.15 * along.min() else None  # a plain rim is as long one way as the other


def find_opening(turned: Turned, mouth: float, rim: Array, may_be_off_centre: bool) -> Opening:
    centre = turned.at(mouth)
    if may_be_off_centre:
        top = slice_along(turned.surface.points[rim], axes_about(turned.up), 1)
        centre = top.centres[0] + turned.up * ((centre - top.centres[0]) @ turned.up)
        return Opening(centre, turned.up, float(top.extents.mean()) / 2)
    level = min(int(mouth / turned.step), turned.top_level)
    return Opening(centre, turned.up, float(turned.wall[max(level - 2, 0) : level + 1].max()))


def rim_height(turned: Turned, body: Array, is_necked: bool) -> float:
    """The top of the body. Without a neck, a raised ring pull or a straw is no part of it."""
    shoulder = turned.wall[max(turned.top_level - LEVELS // 6, 0) :].max()
    wall = body & (turned.radius >= 0.7 * shoulder)
    return float(turned.height[body if is_necked or not wall.any() else wall].max())


def lid_seat(turned: Turned) -> float:
    """The height at which a pot has narrowed to the usual width of a lid."""
    return float(np.flatnonzero(turned.wall >= 0.55 * turned.widest)[-1] + 0.5) * turned.step


def cap_bottom(turned: Turned) -> float:
    """The height of the sharpest step in the outline, among those at which a cap could end."""
    start = np.flatnonzero(turned.wall >= min(NOZZLE_RADIUS, turned.widest / 2))[-1] + 1
    depths = (start - np.arange(1, LEVELS)) * turned.step
    shallowest, usual, deepest = CAP_DEPTHS
    steps = np.abs(np.diff(np.log(turned.wall))) * ((depths >= shallowest) & (depths <= deepest))
    depth = depths[np.argmax(steps)] if steps.max() > 0.05 else usual  # smaller steps are sampling noise
    return float(max(start * turned.step - depth, 0.6 * turned.top))


def find_cap_piece(turned: Turned) -> int | None:
    """The largest piece that lies over the axis, wholly in the upper part, and reaches near the top."""
    pieces = turned.surface.pieces
    numbers, counts = np.unique(pieces, return_counts=True)
    for number in numbers[np.argsort(-counts)]:
        own = pieces == number
        height, radial = turned.height[own], turned.radial[own]
        over_axis = length(radial.mean(axis=0)) < 0.5 * turned.radius[own].max()
        if over_axis and height.min() > 0.55 * turned.top and height.max() > 0.9 * turned.top:
            return int(number)
    return None


def find_stem(turned: Turned) -> tuple[Handle, Array] | None:
    """The thin stretch between a foot and a bowl, and its (N,) region."""
    wall = turned.wall
    waist = 2 + int(np.argmin(wall[2 : 3 * LEVELS // 4]))
    foot, bowl = wall[:waist].max(), wall[waist:].max()
    if wall[waist] > 0.45 * bowl or wall[waist] > 0.65 * foot:  # the narrowing above a bowl's foot ring is milder
        return None
    span = run_around(wall < wall[waist] + 0.3 * (bowl - wall[waist]), waist)
    slim = span.start + np.flatnonzero(wall[span] <= max(2.5 * wall[waist], 0.008))  # less the flare at either end
    span = slice(int(slim[0]), int(slim[-1]) + 1)
    centre = turned.at((span.start + span.stop) / 2 * turned.step)
    handle = Handle("stem", centre, turned.up, (span.stop - span.start) * turned.step, float(np.median(wall[span])))
    return handle, (turned.level >= span.start) & (turned.level < span.stop)


def read_pan(surface: Surface) -> Parts:
    return pan_parts(Vessel(neck=-0.5).upright(find_axis(surface, tallness=-0.3)))


def pan_parts(turned: Turned) -> Parts:
    surface, up = turned.surface, turned.up
    attachments = find_attachments(turned)
    grip = max(attachments, key=lambda each: each.reach, default=None)
    body = turned.radius <= 1.05 * turned.widest
    regions = {"body": body, "rim": body & (np.abs(turned.height - turned.top) < min(RIM_DEPTH, turned.top / 3))}
    if turned.is_open:
        regions["inside"] = inside_region(turned) & body
    handle, forward = None, perpendicular(longest_level_axis(surface), up)
    if grip and (grip.mask & ~body).sum() >= LEAST_POINTS:
        forward, regions["handle"] = -grip.outward, grip.mask & ~body
        slices = slice_along(surface.points[regions["handle"]], axes_about(forward, up), 12)
        handle = handle_over(slices, slices.part(0, 0.85))  # the rest is too near the hot pan
    opening = Opening(turned.at(turned.top), up, turned.mouth_radius)
    return Parts(None, turned.at(turned.top - turned.depth), forward, up, regions, handle, opening)
