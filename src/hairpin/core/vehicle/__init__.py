"""The car: one file for each part, with its settings, fields and formulas. See step.py first."""
