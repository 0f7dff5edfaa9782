"""Scenes and trials for benchmarks/working.py."""
