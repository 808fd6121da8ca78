"""Our own game: the playground's main menu, its races and its lessons."""
