"""The names of what Handful adds to a file. Saved files depend on the custom properties: never rename one."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, Literal

Role = Literal[
    "rig",
    "skin",
    "carrier",
    "performer",
    "collection",
    "material",
    "photo",
    "cloud",
    "camera",
    "colours",
    "grasps",
    "contact",
    "studio",
    "comparison",
]

PREFIX = "handful_"  # of every custom property
CHECKSUMS = "handful_checksums"  # on what Handful may later delete: of its state when it was made
ROLE = "handful_role"  # on all that Handful creates, so that the user is free to rename it
TAKES = "handful_takes"  # on the scene
PROMPT, SEED, SOURCE = "handful_prompt", "handful_seed", "handful_source"  # on each rig
SIDE, MODEL, SCALE = "handful_side", "handful_model", "handful_scale"  # on each rig; the scale is in Blender units
KEYS = "handful_keys"  # on an Action: the frames and values of the keys that Handful gave it
VISIBILITY = "handful_visibility"  # on a hand that is set aside: its `hide_viewport` and `hide_render` before
WORN_VISIBILITY = "handful_worn_visibility"  # on what such a hand wears: its eye and its `hide_render` before
CARRIES = "handful_carries"  # on a carrier: the object that it moves
JOINT = "handful_joint"  # on an object or a pose bone: what Set Joint made of it, as JSON
BODY = "handful_body"  # on the armature that Add Performer made, which has no role
FIRST_PERSON = "handful_first_person"  # likewise on first-person arms, whose parent is their camera
PHOTO = "handful_photo"  # on a reconstruction's collection
ALTERNATIVES = "handful_alternatives"  # on a reconstruction's mesh, point cloud and rig
COLOUR, CONFIDENCE = "colour", "confidence"  # attributes of its points; Cycles reserves "color" for volumes
GRASPS = "handful_grasps"  # on a collection of reference grasps
GRASP, GRIP, FOUND_POSE = "handful_grasp", "handful_grip", "handful_found_pose"  # on each of its rigs
CONTACT = "contact"  # an attribute of its heat map's points
PART = "handful_part"  # on each object of the preview's studio
OWN_CAMERA = "handful_own_camera"  # on its collection: the camera that the scene had, or in older files its name

MARK_GROUPS = ("Hold Here", "Keep Clear")  # vertex groups
WORKING_END = "Working End"  # an empty under the prop

WORD = re.compile(r"[^\W_]+")
COPY_NUMBER = re.compile(r"\.\d{3,}$")
COPY_NUMBERS = re.compile(r"\.\d{3,}")  # a skin is named after its rig: "Right Hand.001 Skin"


def role(data: Any) -> Role | None:
    """Return what Handful made a data-block for, or None if it is the user's."""
    return data.get(ROLE)


def may_be_prop(obj: Any) -> bool:
    """Return whether a selected object may stand for a prop: it is the user's, and not the bundled body or its skin."""
    return not (role(obj) or BODY in obj or (obj.parent and BODY in obj.parent and obj.find_armature()))


def with_skins(rig: Any) -> list[Any]:
    return [rig, *(child for child in rig.children if role(child) == "skin")]


def bone(side: str, name: str) -> str:
    """SMPL-X's name for one of MANO's bones."""
    return f"{side}_{name}"


def rig(side: str) -> str:
    return f"{side.title()} Hand"


def grasp(number: int, grip: str, side: str) -> str:
    return f"{number:02} {grip.title()}.{side[0].upper()}"


def action(owner: str, prompt: str, seed: int) -> str:
    return f"{owner[:20]}: {' '.join(prompt.split())[:32]} ({seed})"


def stem(name: str) -> str:
    """Return a name without the numbers by which Blender keeps names apart."""
    return COPY_NUMBERS.sub("", name)


def original(blocks: Iterable[Any], name: str) -> Any:
    """Return the data-block that Handful gave a name, among the user's duplicates, which copy its custom properties."""
    return min(blocks, key=lambda data: (stem(data.name) != stem(name), data.name), default=None)


def words(name: str) -> str:
    """Return a name as a person would type it: "Salad_Bowl.001" gives "salad bowl"."""
    return " ".join(WORD.findall(COPY_NUMBER.sub("", name).casefold()))
