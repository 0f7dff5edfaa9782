"""From the directions of steps to the objectives of the grasp that serves them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..arrays import UP, Array, dot, length
from ..errors import DeadEnd, HandfulError
from ..grasp.digits import HeldOff, curled_joints
from ..grasp.directions import GraspDirections, middle_of
from ..grasp.grips import GRIPS
from ..grasp.named_grips import NAMED, NamedGrip
from ..grasp.objective import FIST_AXIS, FORBIDDEN, Aim, GraspObjective
from ..grasp.placement import WIDE_MARGIN
from ..grasp.search import Grasp, near
from ..grasp.sites import find_sites
from ..grasp.specs import GraspSpec
from ..grasp.surroundings import OPEN_AIR
from ..hand.skeleton import SIDES, Side
from ..language.plan import Quarter, Step
from ..plan.directions import moves_the_hold, quarter_of, shift_of, turns_palm_up
from ..plan.handling import PEN
from ..plan.workspace import Workspace, per_workspace
from .builder import MotionBuilder

FAR_SIDE = 1.0  # the aversion to the far end of a long prop, from the side that the hand comes from
LONG = 0.06  # metres past its middle, from which that end begins
HOLLOW_PALM = 3.0  # the cost of a palm that is off the prop, where the grip has it on
KEEPS_ITS_TURN = 1.0  # the weight against turning a hand that is only to hold further along
SHIFTED_SLACK = 0.035  # metres, as GraspObjective.slack
NARROWEST_SHARE = 0.02  # of the places where a hand could close, that must be narrow enough for a grip
LIES_FLAT = 0.5  # the sine of a handle's slope, under which up and down are along it
OFF_THE_END = 0.005  # metres by which a hold may be past a prop's end


@dataclass(frozen=True)
class Asked:
    """What some steps ask of the grasp that they share."""

    grip: str | None = None
    quarter: Quarter | None = None
    fingers: HeldOff = ()
    shows_fingers: bool = False  # the first of the steps asks for them
    turns_over: bool = False  # the palm is turned up once the hand has the prop
    offset: tuple[float, float, float] | None = None  # of the hand along the prop

    @staticmethod
    def by(steps: tuple[Step, ...], workspace: Workspace) -> Asked:
        """Return what steps ask. One that hands the prop over says how it is taken, not how it is given."""
        own = [step for step in steps if step.action != "offhand"]
        gripping = next((step for step in own if step.grip), None)
        return Asked(
            gripping.grip if gripping else None,
            next((step.quarter for step in own if step.quarter and step.action != "put_down"), None),
            next((step.fingers for step in own if step.fingers), ()),
            bool(own and own[0] is steps[0] and own[0].fingers),
            bool(gripping and turns_palm_up(gripping, workspace.parts)),
            own[0].offset if own and own[0] is steps[0] and moves_the_hold(own[0]) else None,
        )

    def __bool__(self) -> bool:
        return bool(self.grip or self.quarter or self.fingers or self.offset)

    @property
    def named(self) -> NamedGrip | None:
        return NAMED[self.grip] if self.grip else None

    @property
    def is_one_handed(self) -> bool:
        return self.quarter in ("left", "right") or bool(self.named and self.named.grips)

    @property
    def overrules_a_fist(self) -> bool:
        """Whether a weapon or a long tool cannot be held as it is for work."""
        return bool(self.grip not in (None, "fist") or self.quarter or self.offset)

    def conflicts(self, step: Step) -> bool:
        """Return whether a later step needs another grasp."""
        quarter = step.quarter if step.action != "put_down" else None
        pairs = (self.grip, step.grip), (self.quarter, quarter)
        return moves_the_hold(step) or any(own and other and own != other for own, other in pairs)

    @property
    def words(self) -> str:
        """As in "in a pinch, from the left"."""
        said = [f"in {self.named.called}"] if self.named else []
        said += [f"from {'the ' * (self.quarter in (*SIDES, 'front'))}{self.quarter}"] if self.quarter else []
        said += [f"with the {digit} {pose}" for digit, pose in self.fingers]
        said += [f"{100 * np.linalg.norm(self.offset):.3g} cm further along"] if self.offset else []
        return ", ".join(said)

    def dead_end(self, workspace: Workspace, sides: Sequence[Side]) -> DeadEnd:
        """Return the reason that none of some hands can do what is asked."""
        hands = f"the {sides[0]} hand cannot" if len(sides) == 1 else "neither hand can"
        return DeadEnd(f"{hands} take '{workspace.handled.name}' {self.words}")

    def on(self, builder: MotionBuilder, pose: Array) -> GraspDirections:
        """Return the demands on a grasp of the prop in a (4, 4) pose."""
        workspace, named, rotation = builder.workspace, self.named, pose[:3, :3]
        curled, handle = curled_joints(builder.bodies["right"], self.fingers), workspace.parts.handle
        return GraspDirections(
            named,
            self.fingers,
            self.shows_fingers,
            quarter_of(workspace.performer, self.quarter) @ rotation if self.quarter else None,
            UP @ rotation if self.quarter and not builder.setbacks % 2 else None,
            named.palm_up * UP @ rotation if named and named.palm_up and not self.turns_over else None,
            -handle.axis if named and named.is_reversed and handle else None,
            curled=curled if len(curled) else None,
            to_prop=builder.shape.field,
        )


@cache
def spec_in(spec: GraspSpec, grip: str | None) -> GraspSpec:
    """Return an action's spec as a named grip changes it."""
    if grip == "pen":
        spec = replace(spec, stick_grips=PEN.stick_grips, towards=PEN.towards, aims=PEN.aims, along=PEN.along)
    elif grip and "writing" in spec.stick_grips and NAMED[grip].grips:
        spec = replace(spec, stick_grips=NAMED[grip].grips or {}, towards=None, aims=())
    return replace(spec, settles=NAMED[grip].settles) if grip and NAMED[grip].grips else spec


def _without_digits(grips: dict[str, float], fingers: HeldOff) -> dict[str, float]:
    """Return the grips that still have both jaws, with some digits off."""
    off = tuple(digit for digit, _ in fingers)
    jaws = {name: GRIPS[name].jaws for name in grips}
    return {name: grips[name] for name in grips if not any(j and all(p.startswith(off) for p in j) for j in jaws[name])}


def directed(builder: MotionBuilder, objective: GraspObjective, directions: GraspDirections) -> GraspObjective:
    """Return an objective for the builder's shape that obeys some directions."""
    named, prop, aims = directions.grip, builder.shape, objective.aims
    if named and named.grips:
        keeps_touch = objective.spare is not None or named.handles or named.rests_on
        objective = replace(
            objective,
            grips=named.grips,
            hollow_palm=HOLLOW_PALM * bool(named.rests_on),
            touch=objective.touch if keeps_touch else None,
        )
    if directions.palm is not None or directions.quarter is not None:  # the thumb need no longer be uppermost
        aims = tuple(aim if aim.of_hand is FIST_AXIS else replace(aim, weight=aim.weight / 2) for aim in aims)
    if directions.butt is not None:
        aims = tuple(Aim(FIST_AXIS, directions.butt, aim.weight) for aim in aims if aim.of_hand is FIST_AXIS)
    aversion = objective.aversion
    if directions.quarter is not None and prop is builder.workspace.prop:
        is_far = dot(prop.points - prop.centroid, directions.quarter) < -LONG
        aversion = np.minimum(aversion + FAR_SIDE * is_far, np.maximum(aversion, FORBIDDEN - 1))
    grips = _without_digits(objective.grips, directions.fingers) or objective.grips
    return replace(objective, grips=grips, aims=aims, aversion=aversion, directions=directions)


def shifted(
    builder: MotionBuilder, objective: GraspObjective, usual: Grasp, handedness: int, offset: tuple[float, float, float]
) -> GraspObjective:
    """Return a directed objective for a hold like the `usual` one, an offset along the prop from that."""
    workspace, prop, handle = builder.workspace, builder.shape, builder.workspace.parts.handle
    shift = shift_of(workspace, offset) @ builder.pose[:3, :3]
    is_lying = handle and handle.shape == "stick" and abs(builder.pose[2, :3] @ handle.axis) < LIES_FLAT
    if handle and is_lying and prop is workspace.prop:  # higher is towards its working end
        shift = shift + offset[2] / workspace.scale * (handle.axis - builder.pose[2, :3])
    metres = float(length(shift))
    if (room := prop.reach(usual.centre, shift / metres)) + OFF_THE_END < metres:
        raise HandfulError(
            f"'{workspace.handled.name}' ends {100 * room * workspace.scale:.1f} cm from where it is held, "
            "so move the hand less far."
        )
    assert objective.directions
    directions = replace(objective.directions, usual=middle_of(usual.posture, handedness)[0], shift=shift)
    aversion = np.where(objective.aversion < FORBIDDEN, objective.aversion / 2, FORBIDDEN)
    objective = replace(objective, anchor=usual.centre + shift, slack=SHIFTED_SLACK, aversion=aversion, touch=None)
    return replace(near(objective, usual, handedness, KEEPS_ITS_TURN), directions=directions)


@per_workspace
def _narrowest(workspace: Workspace) -> float:
    """Return the metres across a prop where a hand could close on it most narrowly."""
    prop, no_aversion = workspace.prop, np.zeros(len(workspace.prop.points))
    anywhere = GraspObjective({}, no_aversion, prop.centroid, slack=np.inf)
    painted = prop.field.paint(prop.points, no_aversion)
    widths = find_sites(prop, anywhere, OPEN_AIR, painted, np.random.default_rng(0))[0].widths
    return float(np.quantile(widths, NARROWEST_SHARE)) if len(widths) else float(prop.extents.min())


def check_possible(asked: Asked, workspace: Workspace, bears: bool, hands: int) -> None:
    """Raise HandfulError if a prop's size, weight or parts rule out what is asked."""
    if not (named := asked.named):
        return
    name, handle = f"'{workspace.handled.name}'", workspace.parts.handle
    if needed := [digit for digit, _ in asked.fingers if digit in named.needed]:
        raise HandfulError(f"{named.called.capitalize()} needs the {needed[0]}, so leave one of the two out.")
    if hands > 1 and not named.for_two:
        raise HandfulError(f"{named.called.capitalize()} is for one hand, and this takes both, so leave it out.")
    if workspace.handled.joint:
        if named.is_reversed:
            raise HandfulError(f"{name} has no working end to turn round for {named.called}, so name another grip.")
        return
    if named.handles and not (handle and handle.shape in named.handles):
        kind = "straight handle" if named.is_reversed else "handle"
        raise HandfulError(f"No {kind} was found on {name} for {named.called}, so mark one or name another grip.")
    if bears and (mass := workspace.prop.mass) > hands * named.heaviest:
        raise HandfulError(f"{name} weighs {mass:.1f} kg, which is too heavy for {named.called}, so name another grip.")
    span = max(GRIPS[grip].widths[1] for grip in named.grips or GRIPS)
    if named.grips and (width := _narrowest(workspace)) > WIDE_MARGIN * span:
        raise HandfulError(
            f"{name} is {100 * width * workspace.scale:.1f} cm across, which is too wide for {named.called}, "
            "so name another grip."
        )
