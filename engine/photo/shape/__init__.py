"""D-SCo: from a mask and a hand to clouds of the whole object."""

from .sampling import Clouds, sample_clouds

__all__ = ["Clouds", "sample_clouds"]
