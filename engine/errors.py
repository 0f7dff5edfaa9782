"""The errors that users see."""


class HandfulError(ValueError):
    """Something that the user can mend. The message is one sentence that names the cause."""


class DeadEnd(Exception):
    """One draw of a clip cannot be finished, though another may. The message is a clause for the user."""


class NoWay(HandfulError):
    """Every draw was a dead end."""
