"""Reference grasps: several distinct ways to hold a prop, ranked and named."""
