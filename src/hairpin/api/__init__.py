"""`World`, `Car`, `Fleet`, `Race` and `Timing`: checks and handles on the core's arrays."""
