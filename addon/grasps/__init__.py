"""Reference grasps and Snap in the scene."""
