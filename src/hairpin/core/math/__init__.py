"""Vectors, rotations, curves, and functions that give the same bits on every machine."""
