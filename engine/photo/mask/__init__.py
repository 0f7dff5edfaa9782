"""The mask of what a hand holds."""
