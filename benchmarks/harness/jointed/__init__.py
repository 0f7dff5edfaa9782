"""Props with moving parts, and their true joints: procedural ones, and files with a table of labels."""
