"""What the editor knows and does, with no window: drafts, edits, undo, files and figures."""
