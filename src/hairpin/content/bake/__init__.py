"""Turns a track into the ground that cars drive on, and the things that stand on it."""
