"""Crisp shapes: templates that are posed and stretched until they explain the clouds, the outline and the grip."""
