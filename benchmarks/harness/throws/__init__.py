"""Seeded throws and catches, for benchmarks/throws.py."""
