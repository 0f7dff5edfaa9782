"""Seeded edits of whole shots."""
