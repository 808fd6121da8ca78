"""The back end that compiles with Numba, and the only home of Numba and llvmlite."""
