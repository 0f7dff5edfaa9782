"""Reference grasps: several distinct strategies to hold a prop, ranked and named."""
