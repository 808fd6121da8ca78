"""`App`, which a game's `main` is given, and the runner that steps it."""
