"""Gives parsed formulas their meaning: which standard symbol each spelling is, and what size."""
