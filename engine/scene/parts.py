"""A prop's parts and joints, and what they are for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ..arrays import Array
from .traits import Traits, traits_of

LID_BOTTOM, LID_TOP = 0.55, 0.9  # shares of a prop's height that a lid or cap lies above, and reaches


def at_lid_height(bottom: float, top: float, height: float) -> bool:
    """Return whether a piece between two heights above a prop's base is high enough on it to be a lid or cap."""
    return bottom > LID_BOTTOM * height and top > LID_TOP * height


@dataclass(frozen=True, eq=False)
class Handle:
    """The stretch that a hand closes around."""

    shape: Literal["stick", "loop", "stem"]
    centre: Array  # (3,) inside the material; for a loop, on the bar that is furthest from the body
    axis: Array  # (3,) along the bar, towards the end where the thumb and index finger belong
    length: float
    radius: float
    gap: float = 0.0  # a loop's free width, between the bar and the body


@dataclass(frozen=True, eq=False)
class Opening:
    centre: Array  # (3,) in the plane of the rim
    normal: Array  # (3,) out of the vessel
    radius: float


@dataclass(frozen=True, eq=False)
class Joint:
    """How one link moves against the rest of the prop. A loose one, such as a cap, comes off along the axis."""

    kind: Literal["loose", "hinge", "slide"]
    link: int  # the index of the prop's piece that moves
    origin: Array  # (3,) a point of the axis
    axis: Array  # (3,) unit


@dataclass(frozen=True, eq=False)
class Parts:
    """A prop's affordances, in metres in its space as it stands. `forward` and `up` are perpendicular unit vectors."""

    kind: str | None
    tip: Array  # (3,) the working point: spout, striking face, edge, bit, bristles, eyepiece
    forward: Array  # (3,) the direction in which the tip works
    up: Array  # (3,) up, when the prop is in use
    regions: dict[str, Array]  # (N,) bool over the surface points; only the parts that it has
    handle: Handle | None = None
    opening: Opening | None = None
    button: Array | None = None  # (3,) a trigger, shutter or switch
    joints: tuple[Joint, ...] = ()
    second_grip: Handle | None = None  # for the other hand: a fore-grip, or the rest of a long hilt or shaft
    sight: Array | None = None  # (3,) a gun's rear sight, through which the eye looks along `forward`
    butt: Array | None = None  # (3,) the end of a stock, which rests on the shoulder
    loops: tuple[Opening, ...] = ()  # that the thumb and a finger go through, as on scissors; the smaller first
    one_sided: bool = False  # only the `forward` side of a stick works, as on a sabre

    @property
    def loose_joint(self) -> Joint | None:
        """The joint of a cap or lid that is a piece of its own, or None."""
        return next((joint for joint in self.joints if joint.kind == "loose"), None)

    @property
    def works_sideways(self) -> bool:
        """Whether the tip works across the prop's stick, as a knife's edge does, and not along it, as a pen's does."""
        stick = self.handle if self.handle and self.handle.shape == "stick" else None
        return stick is not None and bool(abs(stick.axis @ self.up) > abs(stick.axis @ self.forward))

    @property
    def pointing(self) -> Array:
        """(3,) along the prop, from where it is held to its far end."""
        return self.up if self.works_sideways and self.sight is None else self.forward

    @property
    def working_direction(self) -> Array:
        """(3,) in which it is aimed or thrust. Whatever has a trigger is aimed across its grip."""
        return self.pointing if self.button is None else self.forward

    @property
    def traits(self) -> Traits:
        return traits_of(self.kind)

    def region_of(self, part: str) -> Array | None:
        """Return an (N,) mask of a named part's points, or None if it was not found. A stem serves as a handle."""
        return self.regions.get(part, self.regions.get("stem") if part == "handle" else None)
