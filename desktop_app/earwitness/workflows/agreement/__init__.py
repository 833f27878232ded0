"""Analysing a study or a ratings file, and reporting on it."""
