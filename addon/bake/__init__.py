"""From a clip to plain Blender data that plays without the add-on."""
