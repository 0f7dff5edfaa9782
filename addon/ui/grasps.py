"""To be written."""

CLASSES: tuple[type, ...] = ()
