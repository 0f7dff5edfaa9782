"""Segmenting the object that a hand holds."""
