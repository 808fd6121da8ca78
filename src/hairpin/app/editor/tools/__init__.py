"""What the mouse can do on the map: one class for each tool."""
