"""Laps, positions and the rules of a race, from bare coordinates. There is no physics here."""
