"""Overcooked: two cooks make and serve soup."""
