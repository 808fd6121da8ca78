"""Wheels and tyres, and the casts that find the ground under them."""
