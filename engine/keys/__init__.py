"""From a value at every frame to the few keys that an animator can edit."""
