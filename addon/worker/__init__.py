"""Jobs in a process of their own: the engine, so that Blender never waits for it, and the rows of a batch."""
