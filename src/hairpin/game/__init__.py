"""Scripts and live tuning: a game's logic, with no graphics library."""
