"""The published metrics, and trials that report them. docs/evaluating.md has the definitions."""
