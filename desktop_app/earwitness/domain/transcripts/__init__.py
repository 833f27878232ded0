"""Interviews, and the choices about how a file of them is read."""
