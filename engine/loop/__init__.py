"""Clips whose last frame flows into their first."""
