"""Grips, the search for a grasp, the contact solver and stability."""
