"""Levels made from a model: its ground, its markers, and the route that is fitted to its road."""
