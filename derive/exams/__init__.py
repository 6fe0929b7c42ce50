"""`derive exam`: an exam file is read, its versions are drawn and solved, and papers are written."""
