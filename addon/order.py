"""All that the user asked for, as a take stores it for Another Take."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from ..engine.request import Request
from ..engine.scene.stage import Stage
from .scene.grasp import Posed
from .scene.own_motion import Following
from .scene.subject import SelectedFaces
from .takes.record import Take

OF_THE_REQUEST = ("hand", "seconds", "hand_size", "allow_faults", "in_hand", "loop", "keys", "tie")
OF_THE_STAGE = ("table_height", "mid_air")


@dataclass(frozen=True, eq=False)
class Order:
    request: Request  # before the scene adds to it
    selected_faces: SelectedFaces = "IGNORE"
    following: Following | None = None
    posed: Posed | None = None

    def options(self) -> dict[str, Any]:
        """Take.options."""
        return {name: getattr(self.request, name) for name in OF_THE_REQUEST} | {
            "stage": {name: getattr(self.request.stage, name) for name in OF_THE_STAGE},
            "selected_faces": self.selected_faces,
            "following": self.following and vars(self.following),
            "posed": self.posed and vars(self.posed),
        }

    @staticmethod
    def of(take: Take, request: Request) -> Order:
        """Return the order that a take was made from.

        `request` has what a take holds outside its options, or not at all.
        """
        options: dict[str, Any] = {"keys": "dense", "following": None, "posed": None} | take.options  # for older takes
        asked = {name: options[name] for name in OF_THE_REQUEST if name in options}
        return Order(
            replace(request, stage=Stage(**options["stage"]), **asked),
            options["selected_faces"],
            options["following"] and Following(**options["following"]),
            options["posed"] and Posed(**options["posed"]),
        )
