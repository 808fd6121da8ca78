"""The car: one file for each part, holding its settings, its fields and its formulas."""
