"""A car's settings as a whole: its presets, its file, and making one from a brochure."""
