"""The centre line, along which laps and places are measured."""
