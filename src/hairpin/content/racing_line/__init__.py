"""The racing line: the path of least curvature, or of least time for one car."""
