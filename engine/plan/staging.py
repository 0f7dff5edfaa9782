"""From a subject and a request to a Scene: which objects can move, where the table is, and where people stand."""

from __future__ import annotations

from dataclasses import replace
from itertools import permutations

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, length, rigid, transform
from ..errors import HandfulError
from ..hand.probes import HandBody
from ..hand.skeleton import Side
from ..language.caps import names_a_cap
from ..language.nouns import CAPS, telling_words
from ..language.plan import Plan, Step
from ..language.words import name_words
from ..request import Request
from ..scene.assembly import moves
from ..scene.body_shapes import adult_colliders
from ..scene.mesh import Mesh, Subject, joined
from ..scene.obstacles import Obstacles, box_around
from ..scene.performer import FURTHEST, SHELF, Performer
from ..scene.prop import Prop
from ..scene.scale import fitting_scale
from ..scene.scene import Scene, Target
from ..scene.standing import Site, usual_performer
from .actions import ACTIONS
from .fixtures import at_the_front, fixture_scale, floor_under, is_mounted, mounts_of, riders_of
from .flight_actions import FROM_AFAR
from .flight_staging import facing_flight, table_for_flights
from .joint_actions import JointStep
from .touch_places import (
    SHOULDER_HEIGHT,
    before_its_place,
    is_large,
    is_only_pointed_at,
    is_only_touched,
    is_staged_by_place,
    level_under,
)

TOO_LOW = 0.5  # metres: a table this far above the performer's own is over their head
SIZES = (0.6, 1.6)  # the least and the most that a body may measure against its hands
UNDER_A_TARGET = 0.003  # metres from the top of a low place down to the table that then stands in for the floor
UNDER_A_SHELF = (
    0.2  # adult metres from where hands work down to what stands in for the table, if the prop is on a shelf
)
RESTS_ON = 0.003  # metres from a prop's underside to another prop that carries it


def subjects_of(subject: Subject, request: Request) -> dict[str, Subject]:
    """Everything that the prompt can name, each under the name of the whole and of its pieces. A cap is apart."""
    found = {mesh.name: Subject(mesh.name, (mesh,)) for mesh in request.stage.objects[::-1]}
    for whole in (*request.stage.props[::-1], subject):
        found |= dict.fromkeys([*(piece.name for piece in whole.pieces), whole.name], whole)
        found |= {cap.name: Subject(cap.name, (cap,)) for cap in _caps(whole)}
    return found


def _caps(whole: Subject) -> list[Mesh]:
    """Return the pieces that are named as a cap or a lid, but for the largest, which is the prop itself."""
    caps = [piece for piece in whole.pieces if piece.name != whole.name and names_a_cap(piece.name)]
    if not caps:  # so that a dense mesh is not measured for nothing
        return []
    largest = max(whole.pieces, key=lambda piece: np.ptp(piece.vertices, axis=0).sum() if len(piece.vertices) else 0)
    return [cap for cap in caps if cap is not largest]


def names_in(subject: Subject, request: Request) -> tuple[list[str], dict[str, list[str]]]:
    """Return the names of the other objects, and for each performer all objects from the nearest on."""
    subjects = subjects_of(subject, request)
    caps = [] if CAPS.isdisjoint(name_words(request.prompt)) else [cap.name for cap in _caps(subject)]
    own = {subject.name, *(piece.name for piece in subject.pieces)}.difference(caps)
    loose = [p.name for p in subject.pieces if p.joint and p.joint.kind == "loose" and not names_a_cap(p.name)]
    own.difference_update(loose)
    # "The door" is the selected thing's own, and not a Door.001 beside it, unless the prompt spells that out.
    parts = [telling_words(piece.name) for piece in subject.pieces if piece.parent and moves(piece)]
    given = [
        *caps,
        *loose,
        *(name for whole in request.stage.props for name in (whole.name, *(p.name for p in whole.pieces))),
        *(mesh.name for mesh in request.stage.objects),
    ]
    twins = {name for name in given if parts and telling_words(name) in parts and not _spells(request.prompt, name)}
    others = [name for name in dict.fromkeys(given) if name not in own and name not in twins]
    people = {performer.name if performer else "": performer for performer in cast_of(request).values()}

    def by_distance(performer: Performer | None) -> list[str]:
        place = performer.landmark("chest") if performer else subject.pieces[0].vertices.mean(axis=0)

        def distance(name: str) -> float:
            return float(length(subjects[name].pieces[0].vertices[::16] - place).min(initial=np.inf))

        return sorted([subject.name, *others], key=distance)

    return others, {name: by_distance(performer) for name, performer in people.items() if name or len(people) > 1}


def _spells(prompt: str, name: str) -> bool:
    return " ".join(name_words(name)) in " ".join(name_words(prompt))


def hand_scale(subject: Subject, request: Request, plan: Plan) -> tuple[float, list[str]]:
    """Return the scale of the stage's own performer's hands, and a note if it was fitted to an outsize prop."""
    if request.scale:
        return request.scale, []
    if (performer := request.stage.performer) and performer.hand_scale:
        return performer.hand_scale, []
    name = plan.steps[0].prop
    first, kind = (subjects_of(subject, request)[name], plan.kinds.get(name)) if name else (subject, plan.kind)
    own = [step.action for step in plan.steps if step.prop == name]
    stays_put = all(action in ("grab", "let_go") for action in own)
    if all(ACTIONS[action].family == "touch" for action in own):  # a wall is as large as it is
        fit = 1.0
    elif all(ACTIONS[action].family in ("joint", "touch") for action in own) or (stays_put and first.pieces[0].joint):
        fit = fixture_scale(first.whole.vertices)
    else:
        fit = fitting_scale(first.whole.vertices, kind, stays_put)
    note = f"'{first.name}' is too {'large' if fit > 1 else 'small'} for real hands, so they are scaled by {fit:g}."
    return fit * request.hand_size, [note] * (fit != 1)


def build_scene(subject: Subject, request: Request, plan: Plan, scale: float, hands: dict[Side, HandBody]) -> Scene:
    """Return the scene of a request. `scale` is that of the stage's own performer's hands."""
    stage, subjects = request.stage, subjects_of(subject, request)
    caps = _caps_handled(subject, request, plan)
    wholes = [step.prop for step in plan.steps if step.prop not in caps] or [None]
    handled = {name: subjects[name] if name else subject for name in wholes}
    held = {start.prop: subjects[start.prop] for start in request.starts if start.prop in subjects}
    if any(start.holding == "this prop" for start in request.starts):
        held[subject.name] = subject
    kinds = {subjects[name]: kind for name, kind in plan.kinds.items()} | {subject: plan.kind}
    homes = {held[start.prop]: start.home for start in request.starts if start.prop in held} | {subject: request.home}
    props = {
        whole: Prop(
            whole.name,
            whole.pieces,
            kinds.get(whole),
            whole.working_end,
            _or_identity(homes.get(whole)),
            whole not in held.values() or homes.get(whole) is not None,
        )
        for whole in (*handled.values(), *held.values())
    }
    riders = riders_of(props.values(), dict.fromkeys(subjects.values()), scale)
    passengers = {whole: Prop(whole.name, whole.pieces) for whole in riders if whole not in props}
    owners = {link: prop for prop in (*props.values(), *passengers.values()) for link in prop.links}
    meshes = (
        *(piece for whole in (subject, *stage.props) for piece in whole.pieces),
        *stage.objects,
        *stage.background,
    )
    owners |= {mesh: Prop(mesh.name, (mesh,)) for mesh in meshes if mesh not in owners and mesh.motion is not None}

    named = {name: props[whole] for name, whole in (subjects | {None: subject}).items() if whole in props}
    named |= {name: next(p for p in props[whole].pieces if p.name == name) for name, whole in caps.items()}
    carriers = owners | {named[name].links[0]: named[name] for name in caps}
    targets = {name: _target(name, subjects[name], carriers) for step in plan.steps if (name := step.target)}
    scene = Scene(
        props=tuple(dict.fromkeys(owners.values())),
        named=named,
        performers={},
        hands=hands,
        scenery=Obstacles.of([mesh for mesh in meshes if mesh not in owners]),
        table_height=None,
        targets=targets,
        supports=_supports(list(props.values()), list(dict.fromkeys(owners.values())), scale)
        | {owners[whole.pieces[0]]: drawer for whole, drawer in riders.items()}
        | mounts_of(list(dict.fromkeys(owners.values()))),
        fps=request.fps,
        physics=stage.physics,
        loops=request.loop,
    )
    table = stage.table_height
    if table is None:
        own = {props[whole]: [step for step in plan.steps if step.prop == name] for name, whole in handled.items()}
        near = {prop: steps for prop, steps in own.items() if not is_only_pointed_at(steps)}
        table = min(_level(prop, steps, meshes, request, scale) for prop, steps in (near or own).items())
    performers = {key: _performer(scene, key, request, plan, table, scale) for key in cast_of(request)}
    for performer in performers.values() if stage.table_height is None else ():
        if performer.mobility and table > performer.landmark("left_shoulder")[2] - SHELF * performer.size:
            table = performer.position[2] - UNDER_A_SHELF * performer.size  # the shelf itself is an obstacle
    for step in plan.steps:  # a place that is lower than the table takes its role as the floor
        if step.action == "put_down" and step.target:
            table = min(table, targets[step.target].mesh.vertices[:, 2].max() - UNDER_A_TARGET * scale)
    table = table_for_flights(replace(scene, performers=performers), plan, request, table, scale)
    return replace(scene, performers=performers, table_height=None if stage.mid_air else float(table))


def _level(prop: Prop, steps: list[Step], meshes: tuple[Mesh, ...], request: Request, scale: float) -> float:
    """Return the height of the level plane under a prop's steps, for a request that gives none."""
    performer = cast_of(request).get((steps[0].performer or "") if steps else "")
    performer = None if request.stage.performer_may_move and not (performer and performer.is_seen) else performer
    if performer and is_only_pointed_at(steps):
        return float(performer.position[2] - SHOULDER_HEIGHT * performer.size)
    if is_only_touched(steps) and (is_large(prop, scale) or not is_mounted(prop)) and prop.has_rested:
        return level_under(prop, steps[0].action, meshes, performer, scale)
    if not is_mounted(prop):
        return float(_resting(prop)[:, 2].min())
    level = floor_under(prop, meshes, steps, scale)  # a counter is an obstacle, and no endless plane, to one who walks
    return min(level, float(performer.legs.feet[2, 3])) if performer and performer.legs else level


def _caps_handled(subject: Subject, request: Request, plan: Plan) -> dict[str, Subject]:
    """Return the prop of each cap that a step handles, by the cap's name.

    An earlier step must have opened that prop.
    """
    wholes = {cap.name: whole for whole in (*request.stage.props, subject) for cap in _caps(whole)}
    found, opened = {}, set()
    for step in plan.steps:
        name = step.prop or subject.name
        if step.action == "open":
            opened.add(name)
        if (whole := wholes.get(step.target or "")) and whole.name == name and name not in opened:
            raise HandfulError(f"'{step.target}' is a piece of '{name}', so name another object to aim at.")
        if whole := wholes.get(name):
            if whole.name not in opened:
                raise HandfulError(
                    f"'{name}' is a piece of '{whole.name}', so open that first, or select the piece by itself."
                )
            found[name] = whole
    return found


def cast_of(request: Request) -> dict[str, Performer | None]:
    """Return the performers as the request gives them, under the keys of `Scene.performers`."""
    return {"": request.stage.performer} | {partner.name: partner for partner in request.stage.partners}


def check_reach(performer: Performer, points: Array, name: str) -> None:
    """Refuse a thing whose (N, 3) points are all beyond the performer's reach."""
    distance = length(points - performer.landmark("chest")).min()
    if distance > FURTHEST * performer.size:
        who = f"'{performer.name}'" if performer.name else "the performer"
        raise HandfulError(f"'{name}' is {distance:.2f} m from {who}, which is out of reach, so move them nearer.")


def _or_identity(motion: Array | None) -> Array:
    return np.eye(4) if motion is None else np.asarray(motion, float)


def _resting(prop: Prop) -> Array:
    return transform(prop.home, prop.vertices)


def _target(name: str, whole: Subject, owners: dict[Mesh, Prop]) -> Target:
    """Return the piece of that name or else the whole, less the faces that have a NaN or infinite corner."""
    pieces = whole.pieces if name == whole.name else tuple(piece for piece in whole.pieces if piece.name == name)
    sound = tuple(replace(p, faces=p.faces[np.isfinite(p.vertices).all(axis=1)[p.faces].all(axis=1)]) for p in pieces)
    if not any(len(piece.faces) for piece in sound):
        raise HandfulError(f"'{name}' has no surface to aim for.")
    return Target(Mesh(name, *joined(sound)), owners.get(pieces[0]))


def _supports(handled: list[Prop], props: list[Prop], scale: float) -> dict[Prop, Prop]:
    """Return the prop that each handled one starts on or in, unless it has a motion of its own."""
    found = {}
    for upper, lower in permutations(props, 2):
        if upper not in handled or upper.motion is not None or not lower.obstacles or is_mounted(upper):
            continue
        near, (low, high) = RESTS_ON * scale, box_around(lower.obstacles.boxes)
        if (
            low[2] + near / 3 < upper.origin[2] < high[2] + near
            and ((low < upper.box[1]) & (upper.box[0] < high))[:2].all()
        ):
            underside = upper.vertices[upper.vertices[:, 2] < upper.origin[2] + near]
            if lower.obstacles.nearest(underside)[0].min() < near:
                found[upper] = lower
    return found


def _performer(scene: Scene, key: str, request: Request, plan: Plan, table: float, scale: float) -> Performer:
    """Return one performer with its hands' scale, moved to where it has room if the user has not placed it."""
    given, steps = cast_of(request)[key], [step for step in plan.steps if (step.performer or "") == key]
    if key and given and given.hand_scale:
        scale = given.hand_scale
    is_free = given is None or (request.stage.performer_may_move and not (key or given.is_seen or request.starts))
    if is_free and any(isinstance(step, JointStep) for step in steps):
        return replace(at_the_front(scene, steps, table, scale), hand_scale=scale)
    near = [step for step in steps if step.action != "point"] or steps  # what is pointed at may be anywhere
    if near and is_staged_by_place(first := scene.named[near[0].prop], near[:1], table, scale):
        if is_free:
            return replace(before_its_place(first, near[0].action, scene.scenery, table, scale), hand_scale=scale)
        assert given
        return replace(_sized(given, scale), hand_scale=scale)
    handled = (scene.named[step.prop] for step in near)
    props = list(dict.fromkeys(prop.parent or prop for prop in handled)) or [scene.props[0]]
    to_own, asked = props[0].to_own(scale), steps
    if steps and steps[0].action == "catch":  # the prop comes to the performer
        steps = []
    hulls = (
        [transform(to_own @ prop.home @ np.linalg.inv(prop.to_own(scale)), prop.shape(scale).outline) for prop in props]
        if steps or given is None
        else []
    )
    if given is None:
        performer = usual_performer(np.concatenate(hulls), (table - props[0].origin[2]) / scale)
        performer = _across_from(performer.moved(np.linalg.inv(to_own)), request.stage.partners[:1], props[0])
        performer = facing_flight(performer, scene, asked, props[0], request.path)
    else:
        performer = _sized(given, scale)
        if not key and (steps or not plan.steps) and not (given.motion or given.legs or props[0].motion is not None):
            at_a_table = not (request.stage.mid_air or request.starts or performer.landmarks)
            if at_a_table and table - performer.position[2] > TOO_LOW * performer.size:
                raise HandfulError(
                    "The performer is far below the prop, so raise it until its origin is at table height."
                )
            check_reach(performer, _resting(props[0]) if request.path else props[0].vertices, props[0].name)
    if steps and scene.scenery:
        aimed = [
            scene.targets[step.target].mesh.vertices for step in steps if step.target and step.action not in FROM_AFAR
        ]
        boxes = [box_around(transform(to_own, points)) for points in aimed] + [box_around(hull) for hull in hulls[1:]]
        scenery = scene.scenery.rescaled(props[0].origin, scale)
        site = Site(scenery, hulls[0] if given else np.concatenate(hulls), performer.moved(to_own), tuple(boxes))
        if (place := _standpoint(site, request, key, props[0].name)) is not site.performer:
            performer = place.moved(np.linalg.inv(to_own))
    worn = any(waypoint.landmark == "worn" for step in steps for waypoint in ACTIONS[step.action].waypoints)
    if worn and performer.colliders is None:  # a head that nobody sees fits whatever is put on it
        performer = replace(performer, colliders=tuple(mesh for mesh in adult_colliders() if mesh.name != "head"))
    return replace(performer, hand_scale=scale)


def _across_from(performer: Performer, partners: tuple[Performer, ...], prop: Prop) -> Performer:
    """Return an unplaced performer, moved round its prop until it faces a partner across it."""
    if not partners:
        return performer
    middle = prop.box.mean(axis=0)
    way = np.asarray(partners[0].position, float) - middle
    turn = Rotation.from_rotvec(np.arctan2(way[0], -way[1]) * UP).as_matrix()
    return performer.moved(rigid(turn, middle - turn @ middle))


def _sized(performer: Performer, scale: float) -> Performer:
    """Return the performer with a size that suits its hands.

    A character's own landmarks and colliders stay where they are.
    """
    size = scale * float(np.clip(performer.size / scale, *SIZES))
    stretch, landmarks, colliders = performer.size / size, performer.landmarks, performer.colliders
    upper, lower = performer.arm_lengths
    return replace(
        performer,
        position=np.asarray(performer.position, float),
        size=size,
        arm_lengths=(stretch * upper, stretch * lower) if landmarks else performer.arm_lengths,
        landmarks=landmarks and {name: stretch * point for name, point in landmarks.items()},
        colliders=colliders and tuple(replace(mesh, vertices=stretch * mesh.vertices) for mesh in colliders),
    )


def _standpoint(site: Site, request: Request, key: str, name: str) -> Performer:
    """Return the site's own performer if it may not or need not move, or else a better place.

    One with full hands stays.
    """
    placed = cast_of(request)[key] is not None
    if placed and any(start.holding != "nothing" and start.performer == key for start in request.starts):
        return site.performer
    if placed and (key or not request.stage.performer_may_move):
        if not (request.allow_faults or key):
            site.check_placed(name)
        return site.performer
    performer = site.standpoint()
    if performer is None and not request.allow_faults:
        raise HandfulError(
            f"'{site.hindrance()}' leaves nowhere to stand within reach of '{name}', "
            "so move one of them, or place the performer yourself."
        )
    return performer or site.performer
