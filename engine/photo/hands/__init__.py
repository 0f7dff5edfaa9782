"""The hands in a photo: found by MediaPipe's networks, and posed in the camera's space."""

from .detector import find_hands
from .landmarks import hand_landmarks
from .prior import likely_holding

__all__ = ["find_hands", "hand_landmarks", "likely_holding"]
