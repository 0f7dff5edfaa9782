"""The errors that users see."""


class HandfulError(ValueError):
    """Something that the user can mend. The message is one sentence that names the cause."""
