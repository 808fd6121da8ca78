"""The 3D scene: the track and its land, the sky, shadows, and whatever stands on them."""
