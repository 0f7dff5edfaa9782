"""Everything that a user can ask of reference grasps. Importing this loads nothing heavy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..hand.choice import Mano
    from ..request import HandChoice
    from ..stage import Stage

USUAL_COUNT, MOST_GRASPS = 8, 32


@dataclass(frozen=True, eq=False)
class GraspRequest:
    count: int = USUAL_COUNT
    prompt: str = ""  # a purpose, a part or a hand: "to pour", "by the rim, left hand"
    seed: int = 0
    hand: HandChoice = "auto"  # the right one, or both where one will not do; a hand named in the prompt comes first
    hand_size: float = 1.0  # 1 is 189 mm from wrist to fingertip
    stage: Stage | None = None  # None: a table under the prop, and someone who may stand on any side of it
    mano: Mano | None = None  # None is the bundled hand
