"""Drawing table-top shots from a seed, making them, and reporting on them."""
