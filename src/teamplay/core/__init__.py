"""Errors, settings and files: what every layer shares."""
