"""What a hand touches with. Each is the `grip` of a contact in which the hand holds nothing."""

FINGERTIP, FINGERS, KNUCKLES, FLAT_HAND = "fingertip touch", "finger touch", "knuckles", "flat hand"
LEANING, POINTING, TYPING = "leaning hand", "pointing", "typing"
TOUCH_GRIPS = frozenset((FINGERTIP, FINGERS, KNUCKLES, FLAT_HAND, LEANING, POINTING, TYPING))
