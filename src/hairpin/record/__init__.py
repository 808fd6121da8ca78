"""Telemetry, replays, and best laps with their ghosts."""
