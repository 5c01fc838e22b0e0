"""NumPy, SciPy and Numba on plain arrays."""
