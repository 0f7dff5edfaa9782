"""The check of a finished motion."""
