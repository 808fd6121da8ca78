"""Models from glTF and OBJ files."""
