"""Each driver's best lap, with its ghost."""
