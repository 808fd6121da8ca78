"""Surfaces, the triangle mesh, its bounding volume hierarchy, and casts against it."""
