"""Props, performers and obstacles, the distances to them, and the parts of a prop."""
