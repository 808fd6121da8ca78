"""Cars to look at: each one's shape is built from its settings, or read from its own file."""
