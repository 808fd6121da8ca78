"""Walls, props, platforms and contacts, as a program adds and reads them."""
