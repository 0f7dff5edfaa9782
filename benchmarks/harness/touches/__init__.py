"""The scenes of benchmarks/touches.py, and the trial of one."""
