"""Validated settings, their dotted paths, and their TOML files."""
