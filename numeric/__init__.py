"""The numeric backend: tables, fits, distributions, and the witness that evaluates steps on data."""
