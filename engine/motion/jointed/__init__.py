"""Working a hinge or a slide."""
