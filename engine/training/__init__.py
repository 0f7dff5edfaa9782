"""Building a corpus, training the networks on it and exporting them. Not in the zips."""
