"""Loading networks and untrusted arrays, and where and on how many threads they run."""
