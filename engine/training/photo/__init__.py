"""Training the shape model that turns a photo into a point cloud."""
