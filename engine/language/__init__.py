"""From a prompt to a Plan."""
