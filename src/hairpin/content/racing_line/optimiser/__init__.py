"""Finds the line of least curvature or least time, by an interior-point method."""
