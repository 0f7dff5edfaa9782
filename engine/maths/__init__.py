"""Numerical methods that know nothing of hands."""
