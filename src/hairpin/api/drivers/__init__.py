"""`Driver` and `Senses`, and preparing the core's drivers for their cars."""
