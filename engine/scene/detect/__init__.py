"""Parts from geometry: which stretch of a prop is held, which end works, and which way is up."""

from .find import find_parts
from .kinds import KINDS

__all__ = ["KINDS", "find_parts"]
