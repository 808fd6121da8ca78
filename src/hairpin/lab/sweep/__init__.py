"""Sweeps: a grid of car settings, measured as fleets on many cores or machines."""
