"""Everything that a user can ask of reference grasps. Importing this loads nothing heavy."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING

from ..errors import HandfulError

if TYPE_CHECKING:
    from ..hand.choice import ManoChoice
    from ..request import HandChoice
    from ..scene.stage import Stage

USUAL_COUNT, MOST_GRASPS = 8, 32


@dataclass(frozen=True, eq=False)
class GraspRequest:
    count: int = USUAL_COUNT
    prompt: str = ""  # a purpose, a part or a hand: "to pour", "by the rim, left hand"
    seed: int = 0
    hand: HandChoice = "auto"  # the right one, or both where one will not do; a hand named in the prompt comes first
    hand_size: float = 1.0  # 1 is 189 mm from wrist to fingertip
    stage: Stage | None = None  # None: a table under the prop, and someone who may stand on any side of it
    mano: ManoChoice = None  # None is the bundled hand

    def __post_init__(self) -> None:
        if not isinstance(self.count, Integral) or not 1 <= self.count <= MOST_GRASPS:
            raise HandfulError(f"The count must be a whole number from 1 to {MOST_GRASPS}, not {self.count!r}.")
        if not isinstance(self.prompt, str):
            raise HandfulError(f'The prompt must be text, such as "to pour", not {self.prompt!r}.')
