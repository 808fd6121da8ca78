"""What cars drive on: surfaces, triangle meshes, their index, and rays."""
