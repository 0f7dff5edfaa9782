"""Several takes side by side, of which the user picks one."""
