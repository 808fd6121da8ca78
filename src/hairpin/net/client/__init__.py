"""The client: its clock, its input, prediction and interpolation."""
