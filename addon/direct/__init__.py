"""Directing the last take: what the user has changed, and keying that without touching the rest."""
