"""Menus and tables, drawn from the plain data of a `Display`."""
