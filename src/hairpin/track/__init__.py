"""Tracks: their description, their geometry, their files, and their baking into ground."""
