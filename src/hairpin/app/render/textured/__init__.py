"""Models from files, drawn with their textures."""
