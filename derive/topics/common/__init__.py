"""Passages that several topics share."""
