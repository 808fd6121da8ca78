"""Saves a race or a world as a scene, which the C library opens and runs with no Python."""
