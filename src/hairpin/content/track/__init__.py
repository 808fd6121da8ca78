"""A track's settings, and the geometry that follows from them."""
