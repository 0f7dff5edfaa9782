"""From a cloud of points to a coloured mesh that agrees with the photo and lies in the hand."""
