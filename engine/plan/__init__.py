"""From steps to activities: actions as data, and the choice of hands."""
