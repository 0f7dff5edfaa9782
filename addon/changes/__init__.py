"""Whether the user has worked on something that Handful made. Only what is untouched may be deleted."""
