"""The faults that any shot can have, whatever its steps."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from handful.engine.arrays import Array, length

from .contacts import TOUCH, Contacts, close_frames, meet
from .footage import MOVING, Fault, Footage, Rigid, Skin
from .solids import depth_in_skin

# Limits, in metres.
SKIN_DEPTH = 0.004  # a character's hand or arm in a prop, the table or another hand, as in the transfer benchmark
FLOATING_DEPTH = 0.003  # the same for a floating hand, as for a clip of one prop
PROP_DEPTH = 0.003  # a prop in another
TABLE_DEPTH = 0.002  # a prop in the table
HEAD_DEPTH = 0.004  # a prop in a head, except within MOUTH of the lips
MOUTH = 0.03  # a rim, a bite or a toothbrush goes between lips that no rig here opens
CLOTHES_DEPTH = 0.01  # a prop in a trunk, or a hand or an arm in a head: clothes and hair give way
TRUNK_DEPTH = 0.04  # a hand or an arm in a trunk: half an upper arm's thickness, since skinned flesh does not give way
SLIP = 0.015
JITTER = 0.002  # what a cubic through five frames leaves unexplained
FASTEST = 6.0  # metres a second; anything faster is a jump, however smooth

STROKE_ALLOWANCE = 0.35  # of the distance a frame, which a fast stroke may leave unexplained
SKIN_STRIDE = 3  # frames between looks inside a head, a trunk or a hand, whose trees cannot be kept
TRUNK_STRIDE = 6  # the same for an arm in a trunk, which takes longer to sink so deep
SKIN_SAME = 0.3  # the share of a limit that two surfaces may move before the next such look


def physical_faults(contacts: Contacts) -> list[Fault]:
    """Return the worst frame of each fault, for each pair of things that has it."""
    return [*_in_rigids(contacts), *_in_skins(contacts.footage), *_carrying(contacts), *_jumps(contacts.footage)]


def beyond(kind: str, names: str, values: Array, limit: float) -> Iterator[Fault]:
    if values.max() > limit:
        detail = f"{names} {1000 * values.max():.1f} mm, {(values > limit).sum()} frames"
        yield Fault(kind, detail, int(values.argmax()))


def _in_rigids(contacts: Contacts) -> Iterator[Fault]:
    table, props = contacts.footage.table, contacts.footage.props
    for limb in contacts.footage.limbs:
        limit = SKIN_DEPTH if limb.arm else FLOATING_DEPTH
        for rigid in (*props.values(), table):
            where = "table" if rigid is table else "prop"
            meeting = meet(limb.hand, table) if rigid is table else contacts.grips[limb, rigid.name]
            yield from beyond(f"hand in {where}", f"{limb.hand.name} in {rigid.name}", -meeting.gaps, limit)
            if limb.arm:
                depths = -meet(limb.arm, rigid).gaps
                yield from beyond(f"arm in {where}", f"{limb.arm.name} in {rigid.name}", depths, limit)
    for name in props:
        yield from beyond("prop in table", name, -contacts.gap(name, table.name), TABLE_DEPTH)
    for one, other in combinations(props, 2):
        yield from beyond("prop in prop", f"{one} in {other}", -contacts.gap(one, other), PROP_DEPTH)


def in_skin(kind: str, surface: Rigid | Skin, skin: Skin, limit: float, lips: Array | None = None) -> Iterator[Fault]:
    """`lips` are (T, K, 3) places near which the surface may go in."""
    depths, travelled = np.zeros(len(skin.vertices)), np.cumsum(surface.steps + skin.steps)
    last, stride = None, TRUNK_STRIDE if limit >= TRUNK_DEPTH else SKIN_STRIDE
    for frame in close_frames(surface, skin):
        if last is not None and (frame - last < stride or travelled[frame] - travelled[last] < SKIN_SAME * limit):
            depths[frame] = depths[last]
            continue
        points, last = surface.points(frame), frame
        if lips is not None:
            points = points[length(points[:, None] - lips[frame]).min(axis=1) > MOUTH]
        depths[frame] = depth_in_skin(points, skin.vertices[frame], skin.faces, limit)
    yield from beyond(kind, f"{surface.name} in {skin.name}", depths, limit)


def _in_skins(footage: Footage) -> Iterator[Fault]:
    for one, other in combinations(footage.limbs, 2):
        limit = SKIN_DEPTH if one.arm else FLOATING_DEPTH
        yield from in_skin("hand in hand", one.hand, other.hand, limit)
    for one, other in permutations(footage.limbs, 2):
        if other.arm:
            yield from in_skin("hand in arm", one.hand, other.arm, CLOTHES_DEPTH)
    for body in footage.bodies.values():
        for prop in footage.props.values():
            yield from in_skin("prop in head", prop, body.head, HEAD_DEPTH, body.landmarks["mouth"])
            yield from in_skin("prop in trunk", prop, body.trunk, CLOTHES_DEPTH)
        for limb in footage.limbs:
            for skin in filter(None, (limb.hand, limb.arm)):
                yield from in_skin("arm in trunk", skin, body.trunk, TRUNK_DEPTH)
                yield from in_skin("arm in head", skin, body.head, CLOTHES_DEPTH)


def _carrying(contacts: Contacts) -> Iterator[Fault]:
    props = contacts.footage.props
    for name, prop in props.items():
        held, pushed = contacts.held(name), np.zeros(len(prop.poses), bool)
        for other in props.values():
            if other is not prop:
                pushed |= (contacts.gap(name, other.name) < TOUCH) & (other.steps > 0)
        hangs = ~held & ~contacts.supported(name)
        moves = (prop.steps > MOVING) & ~held & ~np.roll(held, 1) & ~pushed
        if (loose := hangs | moves).any():
            detail = f"{name} {'hangs in the air' if hangs.any() else 'moves'}, {loose.sum()} frames"
            yield Fault("no hand on prop", detail, int(loose.argmax()))
        grips = [contacts.grips[limb, name] for limb in contacts.footage.limbs]
        steadiest = np.min([np.where(grip.gaps < TOUCH, grip.slips, np.inf) for grip in grips], axis=0, initial=np.inf)
        yield from beyond("slip", name, np.where(held, steadiest, 0), SLIP)


def _jumps(footage: Footage) -> Iterator[Fault]:
    paths = {name: prop.box for name, prop in footage.props.items()}
    paths |= {limb.hand.name: limb.joints for limb in footage.limbs}
    paths |= {body.head.name: body.landmarks["mouth"] for body in footage.bodies.values()}
    return jumps(paths, footage.fps)


def jumps(paths: dict[str, Array], fps: float, fastest: float = FASTEST) -> Iterator[Fault]:
    """Yield a fault for each named (T, N, 3) path that leaps, or leaves a smooth curve."""
    for name, path in paths.items():
        steps = length(np.diff(path, axis=0))
        # A stroke has three long steps in a row, which a pop has not. So the pace is the third longest step nearby.
        pace = np.sort(sliding_window_view(np.pad(steps, ((2, 2), (0, 0))), 8, axis=0), axis=-1)[..., -3]
        residual = 3 / 35 * length(np.diff(path, 4, axis=0))  # of a least-squares cubic, at the middle frame
        jitter = np.pad((residual - STROKE_ALLOWANCE * pace).max(axis=1), 2)
        leaps = list(beyond("jump", f"{name} in one frame", np.r_[0, steps.max(axis=1)], fastest / fps))
        yield from leaps or beyond("jump", f"{name} off a smooth path by", jitter, JITTER)
