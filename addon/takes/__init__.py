"""What a scene remembers of its clips, so that they can be continued, redrawn and kept."""
