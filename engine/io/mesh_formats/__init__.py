"""A reader for each mesh format. Each returns the file's objects in the file's own axes and units."""
