"""From Blender's data to the engine's types. Nothing here changes the scene."""
