"""The rules of a race: progress, laps, penalties, order and incidents."""
