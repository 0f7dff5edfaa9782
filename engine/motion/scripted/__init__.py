"""The scripted source, which builds segments from the data of each action."""
