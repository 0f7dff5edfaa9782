"""Directing a finished clip: each change solves the frames beside it again, and leaves the rest as they are."""
