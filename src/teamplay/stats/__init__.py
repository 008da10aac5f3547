"""Estimates and their intervals, in NumPy and SciPy alone."""
