"""The engine in a process of its own, so that the interface never waits for it."""
