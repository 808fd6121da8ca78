"""One reader for each kind of file that ground comes in."""
