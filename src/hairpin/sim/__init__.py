"""The world: cars stored in blocks, the step, and what a program reads and sets."""
