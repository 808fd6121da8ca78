"""Watching a replay, and exporting it as a video."""
