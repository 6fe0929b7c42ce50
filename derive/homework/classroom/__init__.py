"""A whole class at once: finding the submissions, checking each in a process of its own, handing back."""
