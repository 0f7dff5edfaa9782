"""Letting a prop fly, and catching it."""
