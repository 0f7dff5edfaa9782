"""Stored takes of earlier format versions, rewritten in the present one."""

from __future__ import annotations

import json
from collections.abc import Mapping

import bpy


def from_version_1(text: str, links: Mapping[str, bpy.types.ID]) -> str:
    """Return the JSON text of a take that had one prop and one performer. `links` are its data-blocks by number."""
    take = json.loads(text)
    holds = take.get("holds", [])
    parted = {links.get(hold["piece"]["$link"]) for hold in holds if hold.get("piece")}
    whole = [link for link in (*take["roots"], *take["selection"]) if link and links.get(link["$link"]) not in parted]
    for hold in holds:
        hold.update(objects=[hold["piece"]] if hold.get("piece") else whole, resumes=take.get("resumes"))
    actor = {
        "$record": "Actor",
        "character": None,
        "place": take["performer"],
        "hands": take["hands"],
        "moved": take.get("moved", []),
        "holds": holds,
    }
    return json.dumps(take | {"props": [take["selection"]], "actors": [actor]})
