"""A race being run: the grid, the start, one loop of drivers, physics and timing, and results."""
