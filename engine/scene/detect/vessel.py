"""Things that hold liquid: mugs, glasses, bowls, bottles, teapots and pans."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, length
from ..parts import Handle, Joint, Opening, Parts, at_lid_height
from .attachments import LEAST_POINTS, Attachment, find_attachments, find_bail, loop_handle, loop_likeness
from .axes import axes_about, perpendicular
from .cavity import inside_region
from .plain import longest_level_axis
from .profile import LEVELS, Profile, find_axis
from .samples import SurfaceSamples, end_point, log_ratio, outermost
from .slices import run_around, slice_along
from .stick import handle_over

RIM_DEPTH = 0.012  # metres: what the lips cover
CAP_DEPTHS = (0.008, 0.018, 0.032)  # metres: the shallowest, usual and deepest screw cap
NOZZLE_RADIUS = 0.009  # metres: anything narrower sits on top of the cap proper
STANDING_VOTE = 0.6  # a vessel on its end is upright, unless a cavity or a neck plainly says otherwise
MOUTH_VOTE = 0.5  # per e-fold by which the top is narrower than the base, on a vessel with a neck
GROOVE_VOTE = 5  # per e-fold by which the outline is pinched under a cap
RIM_INSIDE = 0.6  # of the opening's radius: what is nearer its middle is a lid, not the rim
BRIM_HEIGHT = 0.9  # of the mouth's height: a lip may droop this far below the rim
LIP_COSINE = 0.9  # a lip that points this nearly the way of pouring is a spout
LIP_HEIGHT = 0.75  # of the height: what sticks out only above this, with no hole, is no handle
SPOUT_SLOPE = 0.7  # of the direction in which a spout ends
LIP_REACH = 1.15  # times as far as the opposite side; a plain rim is as long one way as the other
RIM_RADIUS = 0.7  # of the upper wall's: what is nearer the axis is a ring pull or a straw
LID_RADIUS = 0.55  # of a pot's greatest radius, as is usual
LEAST_CAP_STEP = 0.05  # in the log of the radius; smaller steps are sampling noise
LOWEST_CAP = 0.6  # of the height, for a cap that is one with the body
STEM_TO_BOWL, STEM_TO_FOOT = 0.45, 0.65  # the most of their radii; the narrowing above a foot ring is milder
STEM_END = 0.3  # of the way from the stem's radius to the bowl's
STEM_FLARE = 2.5  # times its thinnest radius, beyond which a stem is flaring
STEM_RADIUS = 0.008  # metres; a stem may always be this thick
PAN_MARGIN = 1.05  # of a pan's radius, within which points are its body
PAN_GRIP = 0.85  # of its handle's length; the rest is too near the heat
PAN_SLICES = 12  # along its handle
LIP_DEPTH = 0.05  # of the opening's radius: the end of a lip that is averaged for the tip
SPOUT_DEPTH = 0.15  # of a spout's reach: the end that is averaged for the tip
CAP_OFFSET = 0.5  # of a piece's furthest reach from the axis: the most that a cap's middle lies off it


@dataclass(frozen=True)
class VesselDetector:
    """A detector for one kind of vessel, given the features that such a vessel is expected to have."""

    neck: float = 0.0  # the vote for the narrower end being the top; negative if vessels of this kind flare
    hollow: float = 4.0  # the vote for the deeper end being the top
    tallness: float = 0.0  # how much a long axis is favoured over a round one
    loop: bool = False
    spout: bool = False  # a tube, and a lid that hides the opening
    stem: bool = False
    cap: bool = False

    def __call__(self, surface: SurfaceSamples) -> Parts:
        return self.parts(self.upright(find_axis(surface, self.tallness)))

    def upright(self, profile: Profile) -> Profile:
        """Return the profile with its mouth at the top."""
        flipped = profile.flipped()
        deeper = (profile.depth - flipped.depth) / max(profile.top, flipped.top)
        wall, third = profile.wall[profile.body_levels], len(profile.body_levels) // 3 + 1
        narrower = log_ratio(wall[:third].mean(), wall[-third:].mean())
        if self.neck > 0:
            narrower += MOUTH_VOTE * log_ratio(flipped.mouth_radius, profile.mouth_radius)
        if self.cap:
            narrower += GROOVE_VOTE * (groove(wall) - groove(wall[::-1]))
        vote = self.hollow * deeper + self.neck * narrower + STANDING_VOTE * profile.up[2]
        if self.cap:
            vote += profile.surface.working_vote(profile.at(profile.top / 2), profile.up)
        return profile if vote >= 0 else flipped

    def parts(self, profile: Profile) -> Parts:
        """Return the parts of an upright profile. `tip` is where it pours."""
        surface = profile.surface
        attachments = find_attachments(profile) if self.loop else []
        bail = find_bail(profile) if self.spout else None
        grip = None if bail else pick_handle(profile, attachments, self.spout)
        spout = next((other for other in attachments if other is not grip), None) if self.spout else None
        handle, held = bail or self.handle(profile, grip) or (None, np.zeros(len(surface.points), bool))
        regions = {"handle": held, "spout": spout.mask & ~held} if spout else {"handle": held}
        body = ~held & ~regions.get("spout", np.False_)
        body = body if body.any() else ~body

        mouth = lid_seat(profile) if self.spout and not profile.is_open else rim_height(profile, body, self.cap)
        rim = body & (np.abs(profile.height - mouth) <= max(min(RIM_DEPTH, mouth / 3), profile.step))
        rim = rim if rim.any() else body
        opening = find_opening(profile, mouth, rim, self.cap)
        from_middle = length(profile.radial - (opening.centre - profile.at(mouth)))
        regions["rim"] = rim & (from_middle >= RIM_INSIDE * opening.radius)
        if profile.is_open:
            regions["inside"] = inside_region(profile) & body
        cap_piece = find_cap_piece(profile)
        regions["cap"] = body & self.lid(profile, mouth) if cap_piece is None else surface.pieces == cap_piece
        regions["body"] = body & ~regions["cap"]
        if handle and handle.shape == "stem":
            regions["stem"] = held
            regions["body"] &= surface.points @ profile.up > handle.centre @ profile.up

        brim = rim | (body & (profile.height > BRIM_HEIGHT * mouth))
        lip = find_lip(profile, brim) if self.loop and not self.spout else None
        forward = pouring_direction(profile, spout, grip, lip)
        if spout:
            tip = spout_tip(profile, spout)
        elif lip is not None and lip @ forward > LIP_COSINE:
            regions["spout"] = brim & (profile.radial @ forward > opening.radius)
            tip = end_point(surface.points[brim], forward, LIP_DEPTH * opening.radius)
        else:
            tip = opening.centre + forward * ((surface.points[rim] - opening.centre) @ forward).max()
        joints = () if cap_piece is None else (Joint("loose", cap_piece, opening.centre, profile.up),)
        return Parts(None, tip, forward, profile.up, regions, handle, opening, joints=joints)

    def handle(self, profile: Profile, grip: Attachment | None) -> tuple[Handle, Array] | None:
        """Return the side handle or else the stem, and its (N,) mask; or None."""
        if grip:
            return loop_handle(profile.surface.points[grip.mask], grip.hole, grip.outward, profile.up), grip.mask
        return find_stem(profile) if self.stem else None

    def lid(self, profile: Profile, mouth: float) -> Array:
        """Return an (N,) mask of a cap or lid that is modelled in one with the body."""
        if self.spout and not profile.is_open:
            return np.asarray(profile.height > mouth)
        if self.cap and not (profile.is_open and profile.mouth_radius > 2 * NOZZLE_RADIUS):
            return np.asarray(profile.height >= cap_bottom(profile))
        return np.zeros(len(profile.height), bool)


PAN = VesselDetector(neck=-0.5, tallness=-0.3)


def pouring_direction(profile: Profile, spout: Attachment | None, grip: Attachment | None, lip: Array | None) -> Array:
    """Return the (3,) direction to pour in: the user's, the spout's, away from the handle, or the lip's."""
    surface = profile.surface
    if surface.working_end is not None:
        return perpendicular(surface.working_end - profile.origin, profile.up)
    if spout:
        return spout.outward
    if grip:
        return -grip.outward
    return perpendicular(longest_level_axis(surface), profile.up) if lip is None else lip


def groove(wall: Array) -> float:
    """Return the log of how sharply an outline is pinched in its last third, as it is under a lid."""
    beyond = np.maximum.accumulate(wall[::-1])[::-1]
    return float(np.log(np.minimum(beyond, np.maximum.accumulate(wall)) / wall)[2 * len(wall) // 3 :].max())


def pick_handle(profile: Profile, attachments: list[Attachment], has_spout: bool) -> Attachment | None:
    """Return the attachment that is most like a loop, or None if that is only a pouring lip or the spout."""
    working_end = profile.surface.working_end
    if working_end is not None and has_spout:
        attachments = [each for each in attachments if (working_end - profile.origin) @ each.outward <= 0]
    if not attachments:
        return None
    best = max(attachments, key=lambda each: loop_likeness(profile, each))
    at_rim = profile.height[best.mask].min() > LIP_HEIGHT * profile.top
    lone_spout = has_spout and len(attachments) == 1 and working_end is None
    return None if best.hole is None and (at_rim or lone_spout) else best


def spout_tip(profile: Profile, spout: Attachment) -> Array:
    points = profile.surface.points[spout.mask]
    return np.asarray(
        points[outermost(points, spout.outward + SPOUT_SLOPE * profile.up, SPOUT_DEPTH * spout.reach)].mean(axis=0)
    )


def find_lip(profile: Profile, rim: Array) -> Array | None:
    """Return the (3,) direction in which the rim is drawn out for pouring, or None."""
    radial = profile.radial[rim]
    direction = perpendicular(radial[np.argmax(profile.radius[rim])], profile.up)
    along = radial @ direction
    return direction if along.max() > -LIP_REACH * along.min() else None


def find_opening(profile: Profile, mouth: float, rim: Array, may_be_off_centre: bool) -> Opening:
    """Return the opening at the height `mouth`, given an (N,) mask of its rim."""
    centre = profile.at(mouth)
    if may_be_off_centre:
        top = slice_along(profile.surface.points[rim], axes_about(profile.up), 1)
        centre = top.centres[0] + profile.up * ((centre - top.centres[0]) @ profile.up)
        return Opening(centre, profile.up, float(top.extents.mean()) / 2)
    level = min(int(mouth / profile.step), profile.top_level)
    return Opening(centre, profile.up, float(profile.wall[max(level - 2, 0) : level + 1].max()))


def rim_height(profile: Profile, body: Array, is_necked: bool) -> float:
    """Return the height of the body's top. Without a neck, a raised ring pull or a straw is no part of it."""
    shoulder = profile.wall[max(profile.top_level - LEVELS // 6, 0) :].max()
    wall = body & (profile.radius >= RIM_RADIUS * shoulder)
    return float(profile.height[body if is_necked or not wall.any() else wall].max())


def lid_seat(profile: Profile) -> float:
    """Return the height at which a pot has narrowed to the usual width of a lid."""
    return float(np.flatnonzero(profile.wall >= LID_RADIUS * profile.widest)[-1] + 0.5) * profile.step


def cap_bottom(profile: Profile) -> float:
    """Return the height of the sharpest step in the outline, among those at which a cap could end."""
    start = np.flatnonzero(profile.wall >= min(NOZZLE_RADIUS, profile.widest / 2))[-1] + 1
    depths = (start - np.arange(1, LEVELS)) * profile.step
    shallowest, usual, deepest = CAP_DEPTHS
    steps = np.abs(np.diff(np.log(profile.wall))) * ((depths >= shallowest) & (depths <= deepest))
    depth = depths[np.argmax(steps)] if steps.max() > LEAST_CAP_STEP else usual
    return float(max(start * profile.step - depth, LOWEST_CAP * profile.top))


def find_cap_piece(profile: Profile) -> int | None:
    """Return the largest piece that lies over the axis, wholly in the upper part and up to near the top; or None."""
    pieces = profile.surface.pieces
    numbers, counts = np.unique(pieces, return_counts=True)
    for number in numbers[np.argsort(-counts)]:
        own = pieces == number
        height, radial = profile.height[own], profile.radial[own]
        over_axis = length(radial.mean(axis=0)) < CAP_OFFSET * profile.radius[own].max()
        if over_axis and at_lid_height(height.min(), height.max(), profile.top):
            return int(number)
    return None


def find_stem(profile: Profile) -> tuple[Handle, Array] | None:
    """Return the thin stretch between a foot and a bowl, and its (N,) mask; or None."""
    wall = profile.wall
    waist = 2 + int(np.argmin(wall[2 : 3 * LEVELS // 4]))
    foot, bowl = wall[:waist].max(), wall[waist:].max()
    if wall[waist] > STEM_TO_BOWL * bowl or wall[waist] > STEM_TO_FOOT * foot:
        return None
    span = run_around(wall < wall[waist] + STEM_END * (bowl - wall[waist]), waist)
    slim = span.start + np.flatnonzero(wall[span] <= max(STEM_FLARE * wall[waist], STEM_RADIUS))
    span = slice(int(slim[0]), int(slim[-1]) + 1)
    centre = profile.at((span.start + span.stop) / 2 * profile.step)
    handle = Handle("stem", centre, profile.up, (span.stop - span.start) * profile.step, float(np.median(wall[span])))
    return handle, (profile.level >= span.start) & (profile.level < span.stop)


def detect_pan(surface: SurfaceSamples) -> Parts:
    return pan_parts(PAN.upright(find_axis(surface, PAN.tallness)))


def pan_parts(profile: Profile) -> Parts:
    """Return the parts of an upright pan: `tip` is the middle of its floor, and `forward` is away from the handle."""
    surface, up = profile.surface, profile.up
    attachments = find_attachments(profile)
    grip = max(attachments, key=lambda each: each.reach, default=None)
    body = profile.radius <= PAN_MARGIN * profile.widest
    regions = {"body": body, "rim": body & (np.abs(profile.height - profile.top) < min(RIM_DEPTH, profile.top / 3))}
    if profile.is_open:
        regions["inside"] = inside_region(profile) & body
    handle, forward = None, perpendicular(longest_level_axis(surface), up)
    if grip and (grip.mask & ~body).sum() >= LEAST_POINTS:
        forward, regions["handle"] = -grip.outward, grip.mask & ~body
        slices = slice_along(surface.points[regions["handle"]], axes_about(forward, up), PAN_SLICES)
        handle = handle_over(slices, slices.part(0, PAN_GRIP))
    opening = Opening(profile.at(profile.top), up, profile.mouth_radius)
    return Parts(None, profile.at(profile.top - profile.depth), forward, up, regions, handle, opening)
