"""Touching a thing without a grasp."""
