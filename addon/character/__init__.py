"""The user's own character: as the performer of a clip, and as what a clip is transferred to."""
