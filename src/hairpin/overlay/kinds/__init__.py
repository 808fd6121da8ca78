"""The built-in overlays, and their legends."""
