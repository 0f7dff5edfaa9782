"""Procedural hand-held props, in many sizes and styles."""

from .families import FAMILIES, Family, procedural_prop

__all__ = ["FAMILIES", "Family", "procedural_prop"]
