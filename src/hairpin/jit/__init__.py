"""Turns formulas into machine code: compiled here by Numba, or loaded from a prebuilt core."""
