"""Photo to 3D inside Blender: the picture, the marks on it, and the baked result."""
