"""Speeds below which a reading would show only noise."""

AT_REST = 1e-3  # m/s: slower than this, the direction of travel is only noise
SLIDING = 0.02  # m/s: a tread that moves over the road slower than this is gripping it
