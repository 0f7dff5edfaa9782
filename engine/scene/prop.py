"""A prop: its links, and the shape and parts that are derived from them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from weakref import ref

import numpy as np

from ..arrays import Array, rigid, transform
from ..language.plan import Weight
from .detect import find_parts
from .joint import Joint
from .mesh import Mesh, given_mass, joined
from .obstacles import Obstacles, box_around
from .parts import Parts
from .prop_shape import REMEMBERED_PROPS, PropShape, prepared

# What each word makes of a prop's usual mass: a factor, and the least and the most kilograms.
WEIGHTS = {"light": (0.2, 0.005, 0.1), "heavy": (4.0, 2.5, 4.0), "very heavy": (10.0, 6.0, 10.0)}


@dataclass(frozen=True, eq=False)
class Prop:
    """Rigid links that move as one until a joint parts them. Lengths are the user's metres, at the first frame."""

    name: str
    links: tuple[Mesh, ...]
    kind: str | None = None  # what sort of thing it is, where the prompt or its name says
    working_end: Array | None = None  # (3,) the user's choice of spout, striking face or tip
    home: Array = field(default_factory=lambda: np.eye(4))  # the motion that returns it to where it last rested
    has_rested: bool = True  # False if `home` is unknown, as for a cap that came off in a hand
    _parent: ref[Prop] | None = None  # weak, so that a dense mesh is freed with its scene
    _shapes: dict[float, PropShape] = field(default_factory=dict, repr=False)

    @property
    def parent(self) -> Prop | None:
        """For a link that has come off, the prop that it belonged to."""
        return self._parent() if self._parent else None

    @cached_property
    def vertices(self) -> Array:
        return joined(self.links)[0]

    @cached_property
    def box(self) -> Array:
        return box_around(self.vertices)

    @cached_property
    def origin(self) -> Array:
        """(3,) the middle of its base, which is the origin of its own space."""
        return np.r_[self.box.mean(axis=0)[:2], self.box[0, 2]]

    @cached_property
    def pieces(self) -> tuple[Prop, ...]:
        """Each link as a prop of its own, which it becomes if it comes off."""
        return tuple(Prop(link.name, (link,), has_rested=False, _parent=ref(self)) for link in self.links)

    @cached_property
    def obstacles(self) -> Obstacles:
        return Obstacles.of(self.links)

    @property
    def motion(self) -> Array | None:
        """(T, 4, 4) the user's own animation of it, as in `Mesh.motion`."""
        return self.links[0].motion

    @property
    def joint(self) -> Joint | None:
        """The hinge or slide that it hangs on, if it is a moving part of something else."""
        joint = self.links[0].joint
        return joint if joint and joint.moves else None

    @property
    def is_borne_by_joint(self) -> bool:
        """Whether a hinge or a slide bears it, or the prop that it is a piece of, so that no hand feels its weight."""
        return (self.parent or self).joint is not None

    @property
    def weight(self) -> Weight | None:
        """As the user gives it. None leaves it to the prop's size."""
        return given_mass(self.links)

    def to_own(self, scale: float) -> Array:
        """Return the (4, 4) transform from the user's space to the prop's own, where hands of `scale` are life-size."""
        return rigid(np.eye(3) / scale, -self.origin / scale)

    def shape(self, scale: float) -> PropShape:
        """Return its surface and distance field, in its own space."""
        if scale not in self._shapes:
            # Rounded to a micrometre, so that a prop gives the same clip wherever it stands.
            own = (replace(link, vertices=((link.vertices - self.origin) / scale).round(6)) for link in self.links)
            shape = prepared(tuple(own))
            self._shapes[scale] = shape if self.weight is None else shape.weighing(_kilograms(self.weight, shape.mass))
        return self._shapes[scale]

    def mass(self, scale: float) -> float:
        """Return the kilograms that its performer feels, whatever the performer's own size."""
        return self.shape(scale).true_mass

    def parts(self, scale: float) -> Parts:
        """Return its affordances, in its own space."""
        end = None if self.working_end is None else tuple(transform(self.to_own(scale), self.working_end[None])[0])
        return _parts(self.shape(scale), self.kind, end)


def _kilograms(weight: Weight, usual: float) -> float:
    """Return the mass of a prop with a given weight, whose size suggests `usual` kilograms."""
    if not isinstance(weight, str):
        return weight
    factor, least, most = WEIGHTS[weight]
    return float(np.clip(factor * usual, least, most))


@lru_cache(REMEMBERED_PROPS)
def _parts(shape: PropShape, kind: str | None, working_end: tuple[float, ...] | None) -> Parts:
    end = None if working_end is None else np.array(working_end)
    return find_parts(shape.points, shape.normals, shape.piece_of, kind, end, shape.marked("hold_here"))
