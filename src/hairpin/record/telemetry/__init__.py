"""Channels against time, as tables and files."""
