"""From points that were recorded, or clicked on a map, to a line that a car can follow."""
