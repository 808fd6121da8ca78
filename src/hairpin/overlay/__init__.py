"""Cameras, projection and overlays, as plain data that any game can draw."""
