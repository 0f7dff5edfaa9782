"""D-SCo: from a mask and a hand to clouds of the whole object."""

from .sampler import CLOUDS, Clouds, sample_clouds

__all__ = ["CLOUDS", "Clouds", "sample_clouds"]
