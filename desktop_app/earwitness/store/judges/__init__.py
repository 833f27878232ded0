"""Judges, and every call to a model."""
