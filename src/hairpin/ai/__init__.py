"""Computer drivers: their line, their planned speed, and their hands and feet."""
