"""What stands still, as plain arrays: the ground, the land, trees and buildings."""
