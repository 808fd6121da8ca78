"""Measuring cars and races, and showing the results as pages."""
