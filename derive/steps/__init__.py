"""The derivation builder, and the moves that work out each next line."""
