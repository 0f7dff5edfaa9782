"""Using a weapon, a long tool, or a joint in the hand."""
