"""Computer drivers: looking, choosing a path and a speed, and working the controls."""
