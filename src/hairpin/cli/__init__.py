"""The `hairpin` command: one thin module for each of its commands."""
