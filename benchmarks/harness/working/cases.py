"""An assembly in a room, a prompt that works one of its parts, and the values that this should reach."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import trimesh

from handful.engine.arrays import UP, Array, length, rigid, transform, unit
from handful.engine.scene.joint import Joint
from handful.engine.scene.joints.hierarchy import descendants
from handful.engine.scene.mesh import Mesh, Subject, joined
from handful.engine.scene.obstacles import box_around
from handful.engine.scene.surface import Surface

from ..shots.cast import Actor

KINDS = ("room_door", "cabinet", "drawers", "chest", "laptop", "oven", "sliding_window", "tap", "knob", "lever")
CONTROLS = ("knob", "lever")  # roles of parts that are turned, and not opened
NOT_WORKED = ("button", "switch", "trigger", "jaw")  # those of other benchmarks
# What the files' parts are, since their table does not say. A dishwasher's rack is behind its shut door.
FILE_ROLES = {"button": "button", "part1": "knob", "faucet_link2": "knob", "lever_link1": "lever", "latch": "lever"}
HIDDEN = ("top_rack",)
WORKING_HEIGHT, LOWEST_PLINTH = 1.0, 0.25  # metres to which a low thing's part is raised, if that needs so much
ON_THE_FLOOR = 0.25  # the share of things over TALL that stay there
TALL = 0.5  # metres
OPEN_ENOUGH = 0.7  # of its range, or of a right angle if that is less
HALFWAY = (0.35, 0.65)  # of its true range
SLACK = {"hinge": np.radians(2), "slide": 0.003}
STANDS_OFF, STANDS_ASIDE = (0.7, 1.5), np.radians(35)  # metres from the part, and from straight in front of it


@dataclass(frozen=True, eq=False)
class Case:
    title: str
    subject: Subject  # with its true joints
    part: str
    prompt: str
    seed: int
    furthest: tuple[float, float]  # between which the part's furthest value should lie
    last: tuple[float, float]  # and its last
    furniture: dict[str, trimesh.Trimesh] = field(default_factory=dict)
    things: dict[str, trimesh.Trimesh] = field(default_factory=dict)  # loose props
    errand: str = ""  # "take" a thing out of the part, or "put" one into the base
    actor: Actor | None = None
    place: Array = field(default_factory=lambda: np.zeros(2))
    heading: float = 0.0

    def __str__(self) -> str:
        return f'{self.seed} {self.title}: {self.actor.source if self.actor else "floating hands"}, "{self.prompt}"'

    @property
    def joint(self) -> Joint:
        return next(piece.joint for piece in self.subject.pieces if piece.name == self.part and piece.joint)


def with_true_ends(subject: Subject) -> Subject:
    """Return an assembly from a file. A table of joints does not say which end is shut, and some lids stand open."""
    pieces = []
    for piece in subject.pieces:
        if (joint := piece.joint) and joint.kind == "hinge" and role_of(piece) == "door" and abs(joint.axis[2]) < 0.5:
            family = joined(tuple(descendants(subject.pieces, piece.name)))[0]
            ends = transform(joint.motion(np.array([joint.shut, joint.opened])), family).mean(axis=1)
            near, far = length(ends - box_around(subject.pieces[0].vertices).mean(axis=0))
            joint = replace(joint, shut=joint.opened, opened=joint.shut) if far < near else joint
        pieces.append(replace(piece, joint=joint))
    return replace(subject, pieces=tuple(pieces))


def role_of(piece: Mesh) -> str:
    assert piece.joint
    if role := piece.joint.role or FILE_ROLES.get(piece.name):
        return role
    return next((role for role in (*NOT_WORKED, *CONTROLS, "drawer") if role in piece.name.lower()), "door")


def worked_parts(subject: Subject) -> list[Mesh]:
    """Return the parts that hang on the base, and that a hand opens or turns."""
    moving = {piece.name: piece for piece in subject.pieces if piece.joint and piece.joint.moves}
    parts = [piece for piece in moving.values() if piece.parent not in moving and piece.name not in HIDDEN]
    return [piece for piece in parts if role_of(piece) not in NOT_WORKED]


def draw_case(title: str, subject: Subject, seed: int, cast: Sequence[Actor] = ()) -> Case:
    """Return a case for one of an assembly's parts, which is selected. Seeds take a part's prompts in turn."""
    random = np.random.default_rng([seed, *title.encode()])
    part = (parts := worked_parts(subject))[random.integers(len(parts))]
    subject, furniture = _placed(subject, part, random)
    part = next(piece for piece in subject.pieces if piece.name == part.name)
    prompts = _prompts(part)
    prompt, furthest, last = prompts[(seed + sum(title.encode())) % len(prompts)]
    case = Case(title, subject, part.name, prompt, seed, furthest, last, furniture)
    return _with_actor(case, cast[random.integers(len(cast))], random) if cast else case


def _between(first: float, second: float) -> tuple[float, float]:
    return min(first, second), max(first, second)


def _open(joint: Joint) -> tuple[float, float]:
    span = joint.opened - joint.shut
    usual = np.clip(span, -np.pi / 2, np.pi / 2) if joint.kind == "hinge" else span
    return _between(joint.shut + OPEN_ENOUGH * usual, joint.opened + np.sign(span) * SLACK[joint.kind])


def _prompts(part: Mesh) -> list[tuple[str, tuple[float, float], tuple[float, float]]]:
    """Return prompts, each with the bounds of the furthest and the last value. Those of a knob are magnitudes."""
    joint, slack = part.joint, SLACK[part.joint.kind]

    def about(value: float) -> tuple[float, float]:
        return value - slack, value + slack

    if role_of(part) in CONTROLS:
        room = max(joint.high, -joint.low)
        amounts = [degrees for degrees in (30, 80, 170) if np.radians(degrees) <= room]
        turns = [(f"turn it by {degrees} degrees", *[about(np.radians(degrees))] * 2) for degrees in amounts]
        usual = OPEN_ENOUGH * min(room, np.pi / 2), room + slack
        return [("pull it" if role_of(part) == "lever" else "turn it", usual, usual), *turns[-2:]]
    span, opened = joint.opened - joint.shut, _open(joint)
    if abs(joint.shut) > 3 * slack:
        return [("close it", about(joint.shut), about(joint.shut))]
    half = _between(*(joint.shut + share * span for share in HALFWAY))
    found = [("open it", opened, opened), ("open it and close it", opened, about(0)), ("open it halfway", half, half)]
    amount, words = (np.radians(20), "20 degrees") if joint.kind == "hinge" else (0.1, "10 cm")
    return [*found, (f"open it by {words}", *[about(np.sign(span) * amount)] * 2)] if abs(span) > amount else found


def _placed(subject: Subject, part: Mesh, random: np.random.Generator) -> tuple[Subject, dict[str, trimesh.Trimesh]]:
    """Return the assembly on the floor, or on a plinth that brings its part to hand, and that furniture."""
    low, high = box_around(subject.whole.vertices)
    rise = WORKING_HEIGHT - (joined(tuple(descendants(subject.pieces, part.name)))[0][:, 2].mean() - low[2])
    stays = rise < LOWEST_PLINTH or (high[2] - low[2] > TALL and random.random() < ON_THE_FLOOR)
    rise, furniture = 0.0 if stays else rise, {"Floor": trimesh.creation.box(bounds=[(-4, -4, -0.1), (4, 4, 0)])}
    if rise:
        base = joined(tuple(piece for piece in subject.pieces if not piece.parent))[0]
        footprint = trimesh.convex.convex_hull(np.r_[base * [1, 1, 0], base * [1, 1, 0] + rise * UP])
        furniture["Plinth"] = footprint
    return moved(subject, rigid(np.eye(3), (rise - low[2]) * UP)), furniture


def moved(subject: Subject, matrix: Array) -> Subject:
    pieces = (
        replace(
            piece,
            vertices=transform(matrix, piece.vertices),
            origin=None if piece.origin is None else matrix @ piece.origin,
            joint=piece.joint and piece.joint.moved(matrix),
        )
        for piece in subject.pieces
    )
    return replace(subject, pieces=tuple(pieces))


def front_of(case: Case) -> tuple[Array, Array]:
    """Return the (3,) middle of a case's part when shut, and the level direction in which it stands out or opens."""
    joint, vertices = case.joint, joined(tuple(descendants(case.subject.pieces, case.part)))[0]
    values = joint.shut + np.array([0, 0.1]) * (joint.opened - joint.shut)
    middle, ajar = transform(joint.motion(values), box_around(vertices).mean(axis=0)[None])[:, 0]
    offset = (middle - box_around(case.subject.pieces[0].vertices).mean(axis=0)) * [1, 1, 0]
    if joint.kind == "hinge":
        lean = unit(ajar - middle) * [1, 1, 0]
        offset = (
            lean if length(lean) > 0.7 else (middle - joint.pivot - (middle - joint.pivot) @ joint.axis * joint.axis)
        )
    elif role_of(next(p for p in case.subject.pieces if p.name == case.part)) != "drawer":
        flat = np.linalg.eigh(np.cov(vertices[:, :2].T))[1][:, 0]
        offset = np.r_[flat, 0] * (np.sign(flat @ offset[:2]) or 1)
    else:
        offset = ajar - middle
    return middle, unit(offset * [1, 1, 0] + [0, -1e-4, 0])


def _with_actor(case: Case, actor: Actor, random: np.random.Generator) -> Case:
    middle, front = front_of(case)
    angle = np.arctan2(front[1], front[0]) + random.uniform(-STANDS_ASIDE, STANDS_ASIDE)
    way, clear = np.array([np.cos(angle), np.sin(angle)]), (case.subject.whole.vertices - middle) @ front
    place = middle[:2] + (clear.max() + random.uniform(*STANDS_OFF)) * way
    return replace(case, actor=actor, place=place, heading=float(np.arctan2(-way[0], way[1])))


def draw_errand(title: str, subject: Subject, seed: int, cast: Sequence[Actor] = ()) -> Case:
    """Return a case of three steps: a knife comes out of the highest drawer, or a can goes into a cupboard."""
    random = np.random.default_rng([seed, *title.encode()])
    part = max(worked_parts(subject), key=lambda piece: piece.vertices[:, 2].max())
    subject, furniture = _placed(subject, part, np.random.default_rng(0))
    case = Case(title, subject, part.name, "", seed, (0, 0), (0, 0), furniture)
    (middle, front), part = front_of(case), next(piece for piece in subject.pieces if piece.name == part.name)
    case = replace(case, furthest=_open(case.joint), last=(-SLACK[case.joint.kind], SLACK[case.joint.kind]))
    aside = np.cross(UP, front)
    if role_of(part) == "drawer":
        place = middle + 0.15 * np.ptp(part.vertices @ front) * front
        place[2] += 1 - Surface(part.vertices, part.faces).ray((place + UP)[None], -UP)[0]
        knife = trimesh.util.concatenate(
            trimesh.creation.box(bounds=[(-0.09, -0.011, 0), (0.01, 0.011, 0.018)]),
            trimesh.creation.box(bounds=[(0.01, -0.011, 0.008), (0.1, 0.011, 0.0095)]),
        )
        knife.apply_transform(rigid(np.transpose([aside, -front * np.linalg.det([aside, -front, UP]), UP]), place))
        case = replace(case, prompt="open the drawer, take out the knife, and close it", things={"Knife": knife})
        case = replace(case, errand="take")
    else:
        base, side = subject.pieces[0].vertices, -np.sign((case.joint.pivot - middle) @ aside)
        reach = ((base - middle) @ (side * aside)).max()
        place = middle * [1, 1, 0] + side * (reach + 0.17) * aside + 0.02 * front + max(base[:, 2].min(), 0.8) * UP
        table = trimesh.creation.cylinder(0.12, segment=[place * [1, 1, 0], place])
        can = trimesh.creation.cylinder(0.031, segment=[place, place + 0.1 * UP])
        prompt = f"open the door, put the can in the {subject.name.lower()}, and close it"
        case = replace(case, prompt=prompt, things={"Can": can}, errand="put", furniture=furniture | {"Table": table})
    return _with_actor(case, cast[random.integers(len(cast))], random) if cast else case
