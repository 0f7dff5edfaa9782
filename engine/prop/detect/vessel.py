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
        surface, up = turned.surface, turned.up
        attachments = find_attachments(turned) if self.loop else []
        handle, regions = None, {}
        bail = find_bail(turned) if self.spout else None
        grip = None if bail else pick_handle(turned, attachments, self.spout)
        spout = next((other for other in attachments if other is not grip), None) if self.spout else None
        if bail:
            handle, regions["handle"] = bail
        elif grip:
            handle, regions["handle"] = loop_handle(surface.points[grip.mask], grip.hole, grip.outward, up), grip.mask
        elif self.stem and (stem := find_stem(turned)):
            handle, regions["stem"] = stem
            regions["handle"] = regions["stem"]
        body = ~regions.get("handle", np.zeros(len(surface.points), bool))
        if spout:
            regions["spout"] = spout.mask & body
            body = body & ~spout.mask
        if not body.any():
            body = ~body

        cap_piece = find_cap_piece(turned)
        mouth = lid_seat(turned) if self.spout and not turned.is_open else float(turned.height[body].max())
        rim = body & (np.abs(turned.height - mouth) <= max(min(RIM_DEPTH, mouth / 3), turned.step))
        rim = rim if rim.any() else body
        opening = find_opening(turned, mouth, rim, self.cap)
        regions["rim"] = rim & (length(turned.radial - (opening.centre - turned.at(mouth))) >= 0.6 * opening.radius)
        if turned.is_open:
            regions["inside"] = inside_region(turned) & body
        if cap_piece is not None:
            regions["cap"] = surface.pieces == cap_piece
        elif self.spout and not turned.is_open:
            regions["cap"] = body & (turned.height > mouth)
        elif self.cap and not (turned.is_open and turned.mouth_radius > 2 * NOZZLE_RADIUS):
            regions["cap"] = turned.height >= cap_bottom(turned)
        regions["body"] = body & ~regions.get("cap", np.False_)
        if handle and handle.shape == "stem":
            regions["body"] &= surface.points @ up > handle.centre @ up

        lip = find_lip(turned, rim) if self.loop and turned.is_open else None
        if surface.working_end is not None:
            forward = perpendicular(surface.working_end - opening.centre, up)
        elif spout:
            forward = spout.outward
        elif grip:
            forward = -grip.outward
        else:
            forward = perpendicular(longest_level_axis(surface), up) if lip is None else lip
        if spout:
            tip = spout_tip(turned, spout)
        elif lip is not None and lip @ forward > 0.9:
            regions["spout"] = rim & (turned.radial @ forward > opening.radius)
            tip = end_point(surface.points[rim], forward, 0.05 * opening.radius)
        else:
            tip = opening.centre + forward * ((surface.points[rim] - opening.centre) @ forward).max()
        return Parts(None, tip, forward, up, regions, handle, opening, cap_piece=cap_piece)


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
