"""Writes a track for other programs: as a table, a 3D model or a map."""
