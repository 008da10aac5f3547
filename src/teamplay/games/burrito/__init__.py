"""Burrito: two cooks chop, grill, boil, wash and serve against a queue of timed orders."""
