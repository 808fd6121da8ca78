"""The games that `hairpin new` writes. Each is a package whose `files()` gives paths and bytes."""
