"""Photo to 3D: the hand, the mask of what it holds, and the shape of that."""
