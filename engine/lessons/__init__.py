"""Lessons: text files that set the app up, ask for a guess, and quote computed numbers."""
