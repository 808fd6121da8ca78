"""Reading and writing files, so that a failure loses nothing."""
