"""The joints between the pieces of a prop: those that the user states, and those that are inferred."""
