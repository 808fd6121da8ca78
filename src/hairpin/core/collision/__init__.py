"""Collision detection and response for cars, props, walls and the ground. See step.py first."""
