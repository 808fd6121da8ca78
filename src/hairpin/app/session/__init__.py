"""The race or replay that is being shown: loading it, its frames, and its time."""
