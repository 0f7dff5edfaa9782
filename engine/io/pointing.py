"""Whether a prompt needs its performer anywhere near the selected prop."""

from __future__ import annotations

from collections.abc import Sequence

from ..errors import HandfulError
from ..language.read import read_prompt
from ..plan.touch_places import is_only_pointed_at
from ..runtime.offload import runs_networks


@runs_networks
def only_points_at(prompt: str, selected: str, names: Sequence[str]) -> bool:
    """Return whether a prompt can be read, and does nothing to the selected prop but point at it."""
    try:
        steps = read_prompt(prompt, selected, names).steps
    except HandfulError:
        return False
    return is_only_pointed_at([step for step in steps if (step.prop or selected) == selected])
