"""The entries that let a scene run with no Python. `pack/native/scene/` checks their arguments."""
