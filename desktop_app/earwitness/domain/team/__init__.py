"""Packets, final labels, and how each rater is doing."""
