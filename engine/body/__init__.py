"""The user's own character: finding its arms, and solving a clip again for its hands."""
