"""The screen that shows a game, and the playground too: it draws a `Display`, and reports input."""
