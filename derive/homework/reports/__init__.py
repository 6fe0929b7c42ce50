"""A judgement, told to its readers: an instructor's terminal, a student's feedback, a program's JSON."""
