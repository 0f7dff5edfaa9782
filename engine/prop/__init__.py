"""The prop: its shape as a distance field, and its parts."""
