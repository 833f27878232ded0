"""Transcript files of every kind. `reading` is the way in."""
