"""HTML pages of road tests and races."""
