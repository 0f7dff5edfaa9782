"""Arrays in, arrays out: metres, Z up, and no bpy."""
