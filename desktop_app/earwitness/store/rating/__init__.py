"""Raters, their queues and their ratings."""
