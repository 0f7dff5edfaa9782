"""The scenes, the trial and the pictures of benchmarks/manners.py."""
