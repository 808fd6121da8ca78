"""Cars, tracks and levels: their settings, their files and their baking."""
