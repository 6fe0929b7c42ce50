"""A regression course's algebra, derived, proved and checked."""
