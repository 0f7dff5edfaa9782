"""Scenes and trials for benchmarks/weapons.py."""
