"""Models, hypotheses and designs, and what the standard symbols mean under them."""
