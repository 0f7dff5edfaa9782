"""Reading meshes, and reading and writing clips."""
