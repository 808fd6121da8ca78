"""Watching a replay, and filming it."""
