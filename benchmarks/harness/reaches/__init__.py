"""Pick-ups that need the legs: from the floor, from a high shelf, and from a table across the room."""
