"""The learned source of motion: LatentHOI's networks, and the clean-up of the segments that they sample."""
