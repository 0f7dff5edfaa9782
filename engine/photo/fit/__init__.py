"""Template fitting: procedural shapes are posed and stretched to match the clouds, the outline and the grip."""
