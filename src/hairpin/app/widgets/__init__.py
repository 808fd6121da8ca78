"""What is drawn over the scene: the HUD, panels, menus and overlays."""
