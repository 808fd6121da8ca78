"""Building what is handed out: the prebuilt core, wheels, games, and exports for other engines."""
