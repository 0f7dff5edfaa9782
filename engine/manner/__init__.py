"""Manners as data: how being tired or angry changes the hands and the body, and when it does."""
