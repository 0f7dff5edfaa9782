"""Whether a baked clip shows its action, and holds the prop as that action needs.

The judges know nothing of how a clip was made. Where an action is defined in words and not in numbers, the number
that stands for the words is a named constant or is in the reason that the judge gives.
"""
