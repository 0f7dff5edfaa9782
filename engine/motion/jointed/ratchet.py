"""A quick new grip close to the last: the fingers open, the wrist turns back, and they close again."""

from __future__ import annotations

from dataclasses import replace

from ...arrays import Array, length, unit
from ...grasp.contact_problem import solve_contacts
from ...grasp.search import DEEPEST, POLISH_STEPS, POLISH_STIFFNESS, Grasp, polish_problem
from ...grasp.stability import skin_contacts
from ...grasp.surroundings import Surroundings
from ...hand.joints import LOWER, UPPER, Posture, linkage_of
from ...hand.paths import HandPath, turned
from ...hand.probes import HandBody
from ...hand.skinning import skin
from ...maths.easing import ease
from ..closing import CURL
from ..path_check import is_sound
from .holding import Site

# Metres that the hand backs off, degrees by which its digits open, and seconds; the least that will do is taken.
CLEARINGS = ((0.004, 9, 0.5), (0.018, 12, 0.6), (0.04, 20, 0.8), (0.08, 32, 1.0))
OPENS_BY, MOVES_FROM = 0.4, 0.12  # shares of the time; the hand closes and stops as long before the end
FURTHEST = 0.2  # metres that the wrist may go
SAME_GRIP = 0.6  # the share of its contacts that a grasp must find again
RATE = 30  # frames a second at which a move is tried


def again(site: Site, body: HandBody, surroundings: Surroundings, grasp: Grasp, back: Array) -> Grasp | None:
    """Return a grasp where the hand took it before, on a knob that has turned since, if that has the same shape there.

    `back` is the (4, 4) motion that undoes the turn.
    """
    wanted = grasp.posture.moved(back)
    problem = replace(
        polish_problem(site.shape, body, surroundings, wanted, grasp.pads[None]), stiffness=POLISH_STIFFNESS
    )
    fit = solve_contacts(problem, wanted, POLISH_STEPS)
    contacts = skin_contacts(
        site.shape, body.model, skin(body.model, linkage_of(body.model).transforms(fit.posture))[0]
    )
    is_sound_grip = fit.depth[0] < DEEPEST and len(contacts.points) >= SAME_GRIP * len(grasp.contacts.points)
    return replace(grasp, posture=fit.posture, contacts=contacts) if is_sound_grip else None


def ratchet(
    sites: tuple[Site, Site], body: HandBody, surroundings: Surroundings, old: Grasp, new: Grasp
) -> tuple[HandPath, float] | None:
    """Return the path from a grasp at one site to one at another, in the prop's space, and its seconds.

    None if it is not clear. The surroundings are those of the second site.
    """
    if length(new.posture.position - old.posture.position)[0] > FURTHEST:
        return None
    for metres, degrees, seconds in CLEARINGS:
        path = _path(old, new, metres * unit(sites[0].hold.normal + sites[1].hold.normal), degrees)
        if is_sound(sites[1].shape, body, surroundings, path, round(RATE * seconds)):
            return path, seconds
    return None


def _path(old: Grasp, new: Grasp, away: Array, degrees: float) -> HandPath:
    first, last = old.posture, new.posture
    arms = [(each.posture.position[0] - each.centre) @ each.posture.rotation[0] for each in (old, new)]

    def path(time: Array) -> Posture:
        gone, is_open = (
            ease(time, MOVES_FROM, 1 - MOVES_FROM),
            (ease(time, 0, OPENS_BY) - ease(time, 1 - OPENS_BY, 1))[:, None],
        )
        rotation, share = turned(first.rotation[0], last.rotation[0], gone), gone[:, None]
        centres, arm = old.centre + share * (new.centre - old.centre), arms[0] + share * (arms[1] - arms[0])
        angles = first.angles + share * (last.angles - first.angles) - degrees * is_open * CURL
        return Posture(
            rotation, centres + (rotation @ arm[..., None])[..., 0] + is_open * away, angles.clip(LOWER, UPPER)
        )

    return path
