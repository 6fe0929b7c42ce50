"""Expressions as written: read from text, and printed as a textbook prints them."""
