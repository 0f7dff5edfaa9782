"""Part detection from geometry: which stretch of a prop is held, which end works, and which way is up.

Lengths are in metres. A detector settles each either-or by adding up votes, which are of the order of 1 and positive
for yes. Bare numbers pick the stretch of a shape that is measured, as shares of its size; the weights of votes and the
limits that decide have names.
"""

from .find import find_parts
from .kinds import DETECTORS

__all__ = ["DETECTORS", "find_parts"]
