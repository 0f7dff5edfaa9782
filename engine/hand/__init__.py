"""The hand: MANO's skeleton, skinning and joint limits."""
