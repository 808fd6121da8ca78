"""Freezing a game with PyInstaller, into a folder that needs no Python."""
