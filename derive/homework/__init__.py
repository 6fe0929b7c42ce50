"""`derive check`: files are read into passages, parsed into chains, given meaning, and judged."""
