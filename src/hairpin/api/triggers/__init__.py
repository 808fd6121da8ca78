"""Triggers: their table, their handle, and the calling of their callbacks."""
