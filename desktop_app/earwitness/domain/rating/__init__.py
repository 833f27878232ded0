"""Raters' answers, and the table in which they are exchanged."""
