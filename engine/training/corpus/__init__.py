"""The synthetic corpus: the scripted source's clips of many props, where they pass the check."""
