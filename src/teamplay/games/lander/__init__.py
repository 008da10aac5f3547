"""Lunar Lander with its controls split between two seats."""
