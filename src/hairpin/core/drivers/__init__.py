"""Computer drivers: perception, choosing a path and a speed, and controls. See drive.py first."""
